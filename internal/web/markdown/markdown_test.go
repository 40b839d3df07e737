package markdown

import (
	"strings"
	"testing"
)

func TestRendering(t *testing.T) {
	resolve := func(target string) string { return map[string]string{"task:3": "/tasks/3"}[target] }
	const rel = ` rel="nofollow noreferrer"`
	for source, want := range map[string]string{
		"Vec<T> is **bold**":             "<p>Vec&lt;T&gt; is <strong>bold</strong></p>",
		"<script>alert(1)</script>":      "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
		"[run](JaVaScRiPt:alert(1))":     "<p><em>run</em></p>",
		"[run](java&#10;script:alert)":   "<p><em>run</em></p>",
		"<data:text/html,x>":             "<p><em>data:text/html,x</em></p>",
		"![a plot](https://x.test/p)":    `<p><a href="https://x.test/p"` + rel + ">a plot</a></p>",
		"see https://x.test/a":           `<p>see <a href="https://x.test/a"` + rel + ">https://x.test/a</a></p>",
		"[[task:3]] [[no]] `[[task:3]]`": `<p><a href="/tasks/3"` + rel + `>task:3</a> [[no]] <code>[[task:3]]</code></p>`,
		"- [x] done":                     "<ul>\n<li>☑ done</li>\n</ul>",
		"one\ntwo":                       "<p>one<br>\ntwo</p>",
	} {
		if got, err := Message(source, resolve); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%q gives %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestNoTextGrowsWithoutBound(t *testing.T) {
	for name, source := range map[string]string{
		"quotes":      strings.Repeat(">", 30_000),
		"lists":       strings.Repeat("+ ", 30_000),
		"a table":     strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + "\n" + strings.Repeat("a\n", 1000),
		"definitions": "[a]: " + strings.Repeat("b", 10_000) + "\n\n" + strings.Repeat("[a] ", 1000),
	} {
		if got, err := Document(source, nil); err != nil || len(got) < len(source) || len(got) > 5*len(source) {
			t.Errorf("%s: %d bytes became %d, %v", name, len(source), len(got), err)
		}
	}
}
