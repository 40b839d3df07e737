package reservation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func mustParse(t *testing.T, text string) pattern {
	t.Helper()
	glob, err := normalize(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	p, err := parse(glob)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

func TestOverlapIsTheSameInBothDirections(t *testing.T) {
	for _, c := range []struct{ a, b, shared string }{
		{"src/a.go", "src/**", "src/a.go"},
		{"./src//a.go", "src/", "src/a.go"},
		{"src", "src/deep/*.go", "src/deep/.go"},
		{"src", "src2/a.go", ""},
		{".", "any/file", "any/file"},
		{"README.md", "**/*.go", ""},
		{"src/**/*_test.go", "**/api/a*", "src/api/a_test.go"},
		{"src/*.go", "src/*.md", ""},
		{"src/*", "src/a/b", ""},
		{"{cmd,web/{css,js}}/**", "web/js/app.js", "web/js/app.js"},
		{"v[0-4].txt", "v[^0-3].txt", "v4.txt"},
		{"v[0-4].txt", "v[!0-4].txt", ""},
		{"app/[id]/**", `app/\[id\]/page.tsx`, "app/[id]/page.tsx"},
		{`a\*`, "ab", ""},
		{"docs/é?.md", "docs/?ü.md", "docs/éü.md"},
	} {
		a, b := mustParse(t, c.a), mustParse(t, c.b)
		for _, pair := range [][2]pattern{{a, b}, {b, a}} {
			if shared, found := new(probe).overlap(pair[0], pair[1]); shared != c.shared || found != (c.shared != "") {
				t.Errorf("%s and %s share %q (%t), want %q", c.a, c.b, shared, found, c.shared)
			}
		}
	}
}

func TestAFileNameIsNeverAGlob(t *testing.T) {
	if _, found := new(probe).overlap(mustParse(t, "src/a.go"), exactly("src/*")); found {
		t.Error("a file named * overlaps its neighbour")
	}
	if _, found := new(probe).overlap(mustParse(t, "app/[id]"), exactly("app/[id]/page.tsx")); !found {
		t.Error("a folder with brackets in its name does not cover its files")
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, text := range []string{"", "/etc/passwd", "../x", "a/../../x", "a[", "{a,b", `a\`, strings.Repeat("{a,b}", 7), strings.Repeat("a", 513)} {
		glob, err := normalize(text)
		if err == nil {
			_, err = parse(glob)
		}
		if err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestOnlyContrivedGlobsUseUpAProbe(t *testing.T) {
	for _, c := range []struct {
		glob  string
		files int
	}{{"src/part%d/**", 10_000}, {"**/*.kind%d", 200}} {
		var p probe
		var reserved []pattern
		for i := range maxHeld {
			reserved = append(reserved, mustParse(t, fmt.Sprintf(c.glob, i)))
		}
		for i := range c.files {
			file := exactly(fmt.Sprintf("src/elsewhere/handlers/file%d.go", i))
			for _, r := range reserved {
				if _, found := p.overlap(file, r); found {
					t.Fatalf("file %d overlaps %s after %d steps", i, c.glob, p.steps)
				}
			}
		}
	}
	contrived := func(end string) pattern {
		return mustParse(t, strings.Repeat("{*,?}", 6)+strings.Repeat("*a", 230)+end)
	}
	var p probe
	if _, found := p.overlap(contrived("b?"), contrived("c?")); !found || p.steps > maxSteps+1000 {
		t.Errorf("found %t after %d steps", found, p.steps)
	}
}

// The library's matcher is the judge: a path that overlap names must match both globs, and where it
// names none, no path of a small, complete world may.
func TestOverlapAgreesWithMatching(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "*", "?", "*[ab]", "?[b-z]", "{a,bb}"}
	randomGlob := func() string {
		names := make([]string, 1+random.IntN(3))
		for i := range names {
			names[i] = pieces[random.IntN(len(pieces))] + []string{"", "", "a", "b"}[random.IntN(4)]
			if random.IntN(5) == 0 {
				names[i] = "**"
			}
		}
		// A last wildcard keeps out the rule for plain folders, which the library does not have.
		return strings.Join(names, "/") + "/f*"
	}
	names := []string{"a", "b", "c", "aa", "ab", "ba", "bb", "bba", "abb"}
	world := []string{"f"}
	for i := 0; strings.Count(world[i], "/") < 3; i++ {
		for _, name := range names {
			world = append(world, name+"/"+world[i])
		}
	}
	overlapping := 0
	const pairs = 3000
	for range pairs {
		a, b := randomGlob(), randomGlob()
		matchesBoth := func(path string) bool {
			return doublestar.MatchUnvalidated(a, path) && doublestar.MatchUnvalidated(b, path)
		}
		if shared, found := new(probe).overlap(mustParse(t, a), mustParse(t, b)); found {
			overlapping++
			if !matchesBoth(shared) {
				t.Fatalf("%s and %s do not both match %s", a, b, shared)
			}
			continue
		}
		for _, path := range world {
			if matchesBoth(path) {
				t.Fatalf("%s and %s both match %s, but no overlap was found", a, b, path)
			}
		}
	}
	if overlapping < pairs/10 || overlapping > pairs*9/10 {
		t.Errorf("%d of %d pairs overlap, which tests only one side", overlapping, pairs)
	}
}
