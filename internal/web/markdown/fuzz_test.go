package markdown

import (
	"regexp"
	"strings"
	"testing"
)

func FuzzMarkdown(f *testing.F) {
	for _, seed := range []string{
		"<script>x</script> [a](javascript:x) ![b](http://c \"d\") <a@b.c> www.x.y", "- [x] [[1]]\n\n|a|b|\n|:-|-:|\n|~~c~~|`d`|", "```\"><b\nx\n```\n3. *a* [b](<j&#97;vascript:x>)",
	} {
		f.Add(seed)
	}
	harmless := regexp.MustCompile(`</?(p|h[1-6]|hr|br|ul|ol|li|em|strong|del|a|pre|code|blockquote|table|thead|tbody|tr|th|td)( (href|rel|class|start|align|tabindex)="[^"<]*")*>`)
	scheme := regexp.MustCompile(`(?i)href="\s*([a-z][a-z0-9+.-]*):`)
	f.Fuzz(func(t *testing.T, source string) {
		page, err := Message(source, func(string) string { return "/task/1" })
		if err != nil || strings.Contains(harmless.ReplaceAllString(string(page), ""), "<") {
			t.Fatalf("%q gives %s, %v", source, page, err)
		}
		for _, link := range scheme.FindAllStringSubmatch(string(page), -1) {
			if name := strings.ToLower(link[1]); name != "http" && name != "https" && name != "mailto" {
				t.Fatalf("%q gives %s", source, page)
			}
		}
	})
}
