package reservation

import "testing"

// Whether two globs overlap cannot depend on which was reserved first.
func FuzzGlobs(f *testing.F) {
	f.Add("src/**", "src/a.go")
	f.Add("{a,b{c,d}}/*.[ch]", `**/[!x-z]?\*`)
	f.Add("[", "a/../../b")
	f.Fuzz(func(t *testing.T, first, second string) {
		var patterns [2]pattern
		for i, text := range []string{first, second} {
			glob, err := normalize(text)
			if err == nil && len(text) <= 1024 {
				patterns[i], err = parse(glob)
			}
			if err != nil || len(text) > 1024 {
				return
			}
		}
		var p probe
		_, forwards := p.overlap(patterns[0], patterns[1])
		if _, backwards := p.overlap(patterns[1], patterns[0]); forwards != backwards && p.spend(0) {
			t.Fatalf("%q and %q overlap in one order only", first, second)
		}
	})
}
