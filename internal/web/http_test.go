package web_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

// visitor reads pages with cookies and no browser.
type visitor struct {
	*testing.T
	http.Client
	team *Team
}

type reply struct {
	Status int
	Header http.Header
	Body   string
}

func newVisitor(t *testing.T, team *Team, person *Member) *visitor {
	v := &visitor{T: t, team: team}
	v.Jar, _ = cookiejar.New(nil)
	if person != nil {
		Equal(t, v.get(signInPath(team, person)).Status, http.StatusOK)
	}
	return v
}

func signInPath(team *Team, person *Member) string {
	return strings.TrimPrefix(Do(person, api.BrowserLink, api.None{}).URL, team.Server.URL)
}

func (v *visitor) get(path string, headers ...string) reply {
	return v.send(http.MethodGet, path, "", headers...)
}

func (v *visitor) send(method, path, form string, headers ...string) reply {
	v.Helper()
	req, err := http.NewRequest(method, v.team.Server.URL+path, strings.NewReader(form))
	Must(v, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	res, err := v.Do(req)
	Must(v, err)
	defer func() { _ = res.Body.Close() }()
	body, err := io.ReadAll(res.Body)
	Must(v, err)
	return reply{res.StatusCode, res.Header, string(body)}
}

func TestASignInLinkWorksOnceAndBriefly(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		Refused(team.Agent("planner", api.Admin), api.BrowserLink, api.None{}, api.HumanOnly)
		link, late := signInPath(team, team.Owner), signInPath(team, team.Owner)
		v, other := newVisitor(t, team, nil), newVisitor(t, team, nil)
		Equal(t, v.get(space).Status, http.StatusUnauthorized)
		page := v.get(link + "&space=" + SpaceName)
		Contains(t, page.Body, "<title>Overview")
		Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
		Equal(t, page.Header.Get("Cache-Control"), "no-store")
		Contains(t, other.get(link).Body, "used already")
		team.Advance(11 * time.Minute)
		Equal(t, other.get(late).Status, http.StatusUnauthorized)

		// The cookie does not open the API, and its token cannot make one that outlives it.
		Equal(t, v.get("/v1/whoami").Status, http.StatusUnauthorized)
		_, code, _ := strings.Cut(signInPath(team, team.Owner), "=")
		browser := team.WithToken(Do(team.WithToken(""), api.BrowserSignIn, api.BrowserSignInIn{Code: code}).Token)
		Refused(browser, api.TokenCreate, api.TokenCreateIn{}, api.Denied)
		Refused(browser, api.AgentCreate, api.IdentityIn{Handle: "stowaway"}, api.Denied)
		Refused(browser, api.BrowserLink, api.None{}, api.Denied)

		Refused(team.Owner, api.BrowserSignOut, api.None{}, api.Invalid)
		sentTo := func(path string) []*http.Cookie {
			return v.Jar.Cookies(httptest.NewRequest(http.MethodGet, team.Server.URL+path, nil).URL)
		}
		Equal(t, len(sentTo("/")), 0)
		cookie := sentTo(space)[0].String()
		Contains(t, v.send(http.MethodPost, "/signout", "").Body, "Sign in to rota")
		Equal(t, other.get(space, "Cookie", cookie).Status, http.StatusUnauthorized)
	})
}

func TestAWriteFromAnotherOriginIsRefused(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		v, events := newVisitor(t, team, team.Owner), team.Events()
		const add = space + "/do/task.add"
		Equal(t, v.send(http.MethodPost, add, "title=Planted", "Sec-Fetch-Site", "same-site").Status, http.StatusForbidden)
		Equal(t, v.get(add+"?title=Planted").Status, http.StatusNotFound)

		// Another port of the same host gets the cookie sent along, so only the origin tells.
		elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `<!doctype html><form method=post action="`+team.Server.URL+add+`"><input name=title value=Planted><button>Go</button></form>`)
		}))
		defer elsewhere.Close()
		b := newTab(t, team, team.Owner)
		Must(t, b.page.Navigate(elsewhere.URL))
		b.click("button", "Go")
		b.sees("body", "DENIED")
		Equal(t, team.Events(), events)
		Contains(t, v.send(http.MethodPost, add, "title=Meant", "Origin", team.Server.URL).Body, "<title>#1 Meant")
	})
}

func TestAPrivateSpaceLooksAbsentToAnOutsider(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Owner.Add("A secret")
		outsider := team.Person("outsider", "")
		for _, v := range []*visitor{newVisitor(t, team, outsider), newVisitor(t, team, nil)} {
			for _, page := range []string{"", ".md", "/tasks/1", "/tasks/1.md", "/live", "/attachments/00"} {
				private, absent := v.get(space+page), v.get("/spaces/nothing-here"+page)
				Equal(t, private.Status, absent.Status)
				Equal(t, private.Body, strings.ReplaceAll(absent.Body, "nothing-here", SpaceName))
			}
		}

		b := newTab(t, team, outsider)
		b.sees("main", "No spaces yet")
		Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: "outsider", Role: api.Reader})
		b.open(space + "/tasks/1")
		b.sees("h1", "A secret")
		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "outsider"})
		b.sees("h1", "There is no space")
	})
}

func TestASignedInOutsiderReadsAPublicSpace(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Public, JoinPolicy: api.JoinByRequest})
		Contains(t, newVisitor(t, team, team.Person("outsider", "")).get(space+"/members").Body, "Ask to join")
	})
}

func TestEveryLinkLeadsSomewhereAndEveryPageHasATwin(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		team := NewTeam(t, db, allowLoopback)
		furnish(t, team, "A marker\n```\n# Not rota's heading")
		links, twins := regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`), regexp.MustCompile(`type="text/markdown" href="([^"]*)`)
		for _, person := range []*Member{team.Owner, nil} {
			v, queue, seen := newVisitor(t, team, person), []string{"/"}, map[string]bool{"/": true}
			for ; len(queue) > 0; queue = queue[1:] {
				page := v.get(queue[0])
				if page.Status != http.StatusOK {
					t.Fatalf("%s answers %d:\n%s", queue[0], page.Status, page.Body)
				}
				for _, twin := range twins.FindAllStringSubmatch(page.Body, -1) {
					if text := v.get(html.UnescapeString(twin[1])); text.Status != http.StatusOK || strings.Contains(text.Body, "\n# Not rota's") {
						t.Fatalf("%s answers %d:\n%s", twin[1], text.Status, text.Body)
					}
				}
				for _, link := range links.FindAllStringSubmatch(page.Body, -1) {
					if address := html.UnescapeString(link[1]); !seen[address] {
						seen[address], queue = true, append(queue, address)
					}
				}
			}
			if !seen[space+"/documents/notes.md/"] || len(seen) < 50 {
				t.Fatalf("only these were reached: %v", seen)
			}
		}
	})
}

func TestAnAgentReadsATwinWithItsToken(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		builder := team.Agent("builder", api.Writer)
		builder.Add("Write the parser")
		twin := newVisitor(t, team, nil).get(space+"/tasks/1.md", "Authorization", "Bearer "+builder.Token)
		Equal(t, twin.Header.Get("Content-Type"), "text/markdown; charset=utf-8")
		Contains(t, twin.Body, "by builder (agent)", "\n| Write the parser")
	})
}
