package e2e

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rota/api"
	"rota/client"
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

// A page's sh blocks run from top to bottom in one shell, in a new repository.
// testdata/manual/PAGE.sh makes what the page presumes, with what run.sh offers.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	for path, text := range manual(t) {
		page, commands := strings.TrimSuffix(filepath.Base(path), ".md"), ""
		for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(text, -1) {
			switch language, lines := block[1], block[2]; {
			case language == "sh" && strings.HasPrefix(lines, "#!"):
				commands += "sh -e <<'SCRIPT'\n" + lines + "SCRIPT\n"
			case language == "sh":
				commands += lines
			case regexp.MustCompile(`(?m)^(\w+=\S+ )*(rota|curl) `).MatchString(lines):
				t.Errorf("%s has commands in a block that is not marked sh, and so never run:\n%s", path, lines)
			}
		}
		switch {
		case !strings.Contains(commands, "rota"):
		case page == "README":
			t.Run("README in a script", func(t *testing.T) { runPage(t, page, commands, false) })
			t.Run("README in a terminal", func(t *testing.T) { runPage(t, page, commands, true, "TERM=xterm") })
			t.Run("README in an agent's shell", func(t *testing.T) { runPage(t, page, commands, false, "AI_AGENT=1") })
		default:
			t.Run(page, func(t *testing.T) { runPage(t, page, commands, false) })
		}
	}
}

func runPage(t *testing.T, page, commands string, terminal bool, env ...string) {
	t.Parallel()
	port, err := FreePort()
	Must(t, err)
	repository, err := filepath.Abs("..")
	Must(t, err)
	address, secret := "127.0.0.1:"+port, filepath.Join(t.TempDir(), "secret")
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, _ := os.ReadFile(secret)
		client.WebhookHandler(strings.TrimSpace(string(key)), func(api.Wake) {}).ServeHTTP(w, r)
	}))
	defer receiver.Close()
	swaps := []string{
		"https://rota.example.com", "http://" + address, "127.0.0.1:7682", address, " :7682", " " + address,
		"127.0.0.1:7683", "127.0.0.1:0", "https://example.com/rota", receiver.URL,
	}
	for _, example := range regexp.MustCompile(`postgres://\S+`).FindAllString(commands, -1) {
		swaps = append(swaps, example, "'"+Postgres(t)+"'")
	}
	commands = strings.NewReplacer(swaps...).Replace(commands)
	commands = regexp.MustCompile(`(?m)^(\w+=\S+ )*(rota serve|rota run -|rota wait|curl -N).*$`).ReplaceAllString(commands, "keeps_running <<'LINE'\n$0\nLINE")
	if strings.Contains(commands, "example.com") {
		t.Fatalf("no loopback address stands in for an example's:\n%s", commands)
	}

	s := NewShell(t, "sqlite").With(append(env, "ROTA_LISTEN="+address, "REPOSITORY="+repository, "WEBHOOK_SECRET_FILE="+secret)...)
	cmd := s.Program("timeout", "60", "bash", filepath.Join(repository, "e2e/testdata/manual/run.sh"), page, s.Write("../commands.sh", commands))
	if terminal {
		cmd = s.Program("script", "-qec", strings.Join(cmd.Args, " "), "/dev/null")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// Commands in running text cannot be run, so their words are checked.
func TestTheManualNamesOnlyRealCommandsAndFlags(t *testing.T) {
	t.Parallel()
	s, helps := NewShell(t, "sqlite"), map[string]string{}
	command := regexp.MustCompile("(?m)(?:^ *|`|\\| |\\$ )rota ((?:[a-z]+ ?){1,2})([^`\n]*)")
	flag, quoted := regexp.MustCompile(`(?:^| )(--[a-z-]+)`), regexp.MustCompile(`"[^"]*"|'[^']*'| -- .*| [#|&].*`)
	prose := regexp.MustCompile(`(?m)^rota [a-z].*\. .*$|^rota .*[.:]$|\| rota .*`)
	for page, text := range manual(t) {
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

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	link, heading, unspelt := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page))), match[2]
			_, err := os.Stat(target)
			if err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
				return strings.ReplaceAll(unspelt.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s has a link to nowhere: %s", page, match[0])
			}
		}
	}
}
