package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "rota/internal/rotatest"
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"../*.md", "../docs/*.md"} {
		paths, err := filepath.Glob(pattern)
		Must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			Must(t, err)
			pages[path] = string(content)
		}
	}
	return pages
}

// These pages' blocks that are marked sh run as they stand, in a new repository.
func TestTheGuidesCommandsRun(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	for _, page := range []string{"../README.md", "../docs/work.md"} {
		blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(pages[page], -1)
		Equal(t, len(blocks) > 0, true)
		for place, env := range map[string]string{"a script": "PLACE=script", "an agent's shell": "AI_AGENT=1", "a terminal": "TERM=xterm"} {
			t.Run(filepath.Base(page)+" in "+place, func(t *testing.T) {
				s := NewShell(t, "sqlite").With(env)
				for _, block := range blocks {
					cmd := s.Program("sh", "-e", s.Write("../block.sh", block[1]))
					if place == "a terminal" {
						cmd = s.Program("script", "-qec", strings.Join(cmd.Args, " "), "/dev/null")
					}
					if out, err := cmd.CombinedOutput(); err != nil {
						t.Fatalf("%v\n%s\n%s", err, block[1], out)
					}
				}
				Contains(t, s.Run("task", "list"), "accepted")
			})
		}
	}
}

// Elsewhere a command needs a server, a peer or a person, so only its words are checked.
func TestTheManualNamesOnlyRealCommandsFlagsAndPages(t *testing.T) {
	t.Parallel()
	s, helps := NewShell(t, "sqlite"), map[string]string{}
	command := regexp.MustCompile("(?m)(?:^ *|`|\\| |\\$ )rota ((?:[a-z]+ ?){1,2})([^`\n]*)")
	flag, quoted, link := regexp.MustCompile(`(?:^| )(--[a-z-]+)`), regexp.MustCompile(`"[^"]*"|'[^']*'| -- .*| [#|&].*`), regexp.MustCompile(`\]\(([^)#:]+)(?:#[^)]*)?\)`)
	prose := regexp.MustCompile(`(?m)^rota [a-z].*\. .*$|^rota .*[.:]$|\| rota .*`)
	for page, text := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", page, match[1])
			}
		}
		for _, match := range command.FindAllStringSubmatch(prose.ReplaceAllString(text, ""), -1) {
			words := strings.Fields(match[1])
			if _, known := helps[match[1]]; !known {
				helps[match[1]] = s.Try(append(words, "--help")...).Stdout
			}
			help := helps[match[1]]
			if !strings.Contains(help, "\n  rota "+words[0]) {
				t.Errorf("%s: there is no command rota %s", page, match[1])
			}
			for _, name := range flag.FindAllStringSubmatch(quoted.ReplaceAllString(" "+match[2], ""), -1) {
				if !strings.Contains(help, name[1]+" ") {
					t.Errorf("%s: rota %s has no flag %s", page, match[1], name[1])
				}
			}
		}
	}
}
