package e2e

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

// followSignIn returns the page that a sign-in link leads to.
func followSignIn(t *testing.T, link string) string {
	t.Helper()
	jar, _ := cookiejar.New(nil)
	res, err := (&http.Client{Jar: jar}).Get(link)
	Must(t, err)
	defer func() { _ = res.Body.Close() }()
	page, err := io.ReadAll(res.Body)
	Must(t, err)
	return string(page)
}

func TestUISignsInOnlyThePerson(t *testing.T) {
	t.Parallel()
	sh := NewShell(t, "sqlite")
	sh.Run("init")
	for _, agent := range []*Shell{sh, sh.As("builder"), sh.AsOwner().With("CLAUDECODE=1")} {
		agent.Fails(3, []string{"ui"}, "HUMAN_ONLY")
	}
	Contains(t, followSignIn(t, JSON[api.BrowserLinkOut](sh.AsOwner(), "ui").URL), "<title>Overview · shop · rota</title>")
}

func TestTheDemoLeavesThePagesOpenOnALivelySpace(t *testing.T) {
	t.Parallel()
	temporary := t.TempDir()
	demo := NewShell(t, "sqlite").With("TMPDIR="+temporary).Command("demo", "--pages")
	out, err := demo.StdoutPipe()
	Must(t, err)
	demo.Stderr = t.Output()
	Must(t, demo.Start())
	defer func() { _ = demo.Process.Kill() }()
	lines := bufio.NewScanner(out)
	for lines.Scan() && !strings.HasPrefix(lines.Text(), "http://") {
	}
	Contains(t, followSignIn(t, lines.Text()), "Needs you", "Drop legacy_orders in production", "Version 2 of main", "May a guest pay", "Stuck", "Awaiting a check")

	Must(t, demo.Process.Signal(os.Interrupt))
	_, _ = io.Copy(io.Discard, out)
	Must(t, demo.Wait())
	left, err := os.ReadDir(temporary)
	Must(t, err)
	Equal(t, len(left), 0)
}
