package doc

import "testing"

// Sections are cut out of a body by their offsets, and found by their ids.
func FuzzOutline(f *testing.F) {
	for _, seed := range []string{"# A\n[[1]]\n## B\r\n`[[2]]`\n# A", "\ufeffTitle\n===\r> - # deep\n\t[[x", "#\n```\n# no\n```\n# a-1\n# a\n# a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		o := parse(body)
		for _, s := range o.sections {
			if found, err := o.section(s.ID); err != nil || found != s || s.start < 0 || s.start >= s.end || s.end > len(body) {
				t.Fatalf("the section %+v is found as %+v, %v", s, found, err)
			}
		}
		for _, l := range o.links {
			if l.at < 0 || l.at >= len(body) {
				t.Fatalf("the link %+v is outside the body", l)
			}
		}
	})
}
