package doc_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

func propose(m *Member, body string, base int64) api.Version {
	return Do(m, api.DocPropose, api.DocProposeIn{Body: body, Base: base}).Version
}

func states(m *Member) (all []api.VersionState) {
	for _, v := range Do(m, api.DocHistory, api.DocHistoryIn{}).Items {
		all = append(all, v.State)
	}
	return all
}

func TestAWritersVersionWaitsForACoordinator(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob, cora := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer), team.Agent("cora", api.Coordinator)
		const body = "`a` \"b\" $(c) 🙂 \u202bשלום\r\n"
		Refused(team.Agent("rex", api.Reader), api.DocPropose, api.DocProposeIn{Body: body}, api.Denied)
		Equal(t, states(ann), nil)
		first := propose(ann, body, 0)
		Equal(t, []any{first.Name, first.Number, first.State, first.SHA256}, []any{"main", int64(1), api.VersionPending, fmt.Sprintf("%x", sha256.Sum256([]byte(body)))})
		propose(bob, "Another", 0)
		propose(bob, "A third", 0)
		Refused(bob, api.DocGet, api.DocGetIn{}, api.NotFound)
		Refused(bob, api.DocApprove, api.DocDecideIn{Version: 1}, api.Denied)
		Refused(bob, api.DocDecline, api.DocDecideIn{Version: 1}, api.Denied)

		Do(cora, api.DocDecline, api.DocDecideIn{Version: 3, Reason: "Too thin"})
		Equal(t, Do(bob, api.DocList, api.Page{}).Items[0].Pending, 2)
		Do(cora, api.DocApprove, api.DocDecideIn{Version: 1})
		Equal(t, states(bob), []api.VersionState{api.VersionDeclined, api.VersionOutOfDate, api.VersionCurrent})
		Equal(t, ann.Told(), []api.Reason{api.ReasonVersionApproved})
		Equal(t, bob.Told(), []api.Reason{api.ReasonVersionDeclined, api.ReasonVersionOutOfDate})
		Equal(t, Do(bob, api.DocGet, api.DocGetIn{}).Version.Body, body)
		Equal(t, Do(bob, api.DocGet, api.DocGetIn{Version: 3}).Version.Decision.Text, "Too thin")
		for n := range int64(3) {
			Refused(cora, api.DocApprove, api.DocDecideIn{Version: n + 1}, api.VersionNotPending)
		}

		Equal(t, propose(cora, "At once", 1).State, api.VersionCurrent)
		old := Do(bob, api.DocGet, api.DocGetIn{Version: 1})
		Equal(t, []any{old.Version.State, old.Version.Body, old.Document.Current, old.Document.Pending}, []any{api.VersionSuperseded, body, int64(4), int64(0)})
	})
}

func TestOfManyVersionsFromOneBaseOneWins(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		propose(team.Owner, "First", 0)
		codes := make(chan api.Code)
		for i := range 12 {
			go func() {
				_, err := Try(team.Owner, api.DocPropose, api.DocProposeIn{Body: fmt.Sprint("Try ", i), Base: 1})
				codes <- api.CodeOf(err)
			}()
		}
		got := map[api.Code]int{}
		for range 12 {
			got[<-codes]++
		}
		Equal(t, got, map[api.Code]int{"": 1, api.VersionChanged: 11})
		Equal(t, states(team.Owner), []api.VersionState{api.VersionCurrent, api.VersionSuperseded})
	})
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		m := team.Owner
		propose(m, "# One\n", 0)
		before := team.Events()
		Equal(t, Refused(m, api.DocPropose, api.DocProposeIn{Body: "x"}, api.VersionChanged).Details["current"], any(1.0))
		Refused(m, api.DocPropose, api.DocProposeIn{Name: "new", Body: "x", Base: 1}, api.VersionChanged)
		Refused(m, api.DocPropose, api.DocProposeIn{Name: "../x", Body: "x"}, api.Invalid)
		Refused(m, api.DocPropose, api.DocProposeIn{Body: " \n", Base: 1}, api.Invalid)
		Refused(m, api.DocPropose, api.DocProposeIn{Body: "x", Base: 1, Section: "Two"}, api.NotFound)
		Refused(m, api.DocPropose, api.DocProposeIn{Body: strings.Repeat("x", api.MaxDocument+1), Base: 1}, api.TooLarge)
		Refused(m, api.DocPropose, api.DocProposeIn{Body: strings.Repeat("x", api.MaxDocument), Base: 1, Section: "One"}, api.TooLarge)
		Contains(t, Refused(m, api.DocGet, api.DocGetIn{Name: "mian"}, api.NotFound).Message, "did you mean main?")
		Refused(m, api.DocApprove, api.DocDecideIn{Version: 2}, api.NotFound)
		Refused(m, api.DocCompare, api.DocCompareIn{From: new(int64(2))}, api.NotFound)
		Equal(t, team.Events(), before)
	})
}

const notes = "Intro\n\n# Cache\n\nIt is [[task:1]].\n\n## Open questions\n\n```sh\n# not a heading [[7]]\n```\n\n## Größe 大小\n\nSee `[[8]]`.\n\nQueue\n=====\n\n## Open questions\n\nNone: [[doc:main@1]]\n"

func TestSectionsReadTheSameHoweverTheTextWasSaved(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		bare := strings.TrimPrefix(notes, "Intro\n\n")
		for i, body := range []string{notes, "\ufeff" + bare, strings.ReplaceAll(notes, "\n", "\r\n"), strings.ReplaceAll(notes, "\n", "\r"), strings.TrimSpace(notes)} {
			propose(team.Owner, body, int64(i))
			whole := Do(team.Owner, api.DocGet, api.DocGetIn{})
			var outline, links []string
			for _, s := range whole.Sections {
				outline = append(outline, fmt.Sprint(s.Level, " ", s.ID, " ", s.Heading))
			}
			for _, l := range whole.Links {
				links = append(links, l.Link)
			}
			Equal(t, outline, []string{"1 cache Cache", "2 open-questions Open questions", "2 größe-大小 Größe 大小", "1 queue Queue", "2 open-questions-1 Open questions"})
			Equal(t, links, []string{"task:1", "doc:main@1"})

			section := func(name string) string {
				return strings.Join(strings.Fields(Do(team.Owner, api.DocGet, api.DocGetIn{Section: name}).Version.Body), " ")
			}
			Equal(t, section("## open Questions"), "## Open questions ```sh # not a heading [[7]] ```")
			Equal(t, section("open-questions-1"), "## Open questions None: [[doc:main@1]]")
			Equal(t, section("Cache"), "# Cache It is [[task:1]]. "+section("open-questions")+" ## Größe 大小 See `[[8]]`.")
			if i > 1 {
				Equal(t, Do(team.Owner, api.DocCompare, api.DocCompareIn{From: new(int64(1))}).Diff, "")
			}
		}
	})
}

func TestABudgetCutsTheTextAndSaysSo(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		propose(team.Owner, notes, 0)
		cut := Do(team.Owner, api.DocGet, api.DocGetIn{Reading: api.Reading{Budget: 2}})
		Equal(t, []any{cut.Version.Body, cut.Shortened, len(cut.Sections), len(cut.Links)}, []any{"Intro\n", true, 5, 0})
		headlines := Do(team.Owner, api.DocGet, api.DocGetIn{Reading: api.Reading{Detail: api.Headlines}})
		Equal(t, []any{headlines.Version.Body, len(headlines.Sections)}, []any{"", 5})
		diff := Do(team.Owner, api.DocCompare, api.DocCompareIn{Reading: api.Reading{Budget: 2}})
		Equal(t, []any{len(diff.Diff), diff.Shortened, diff.Added}, []any{6, true, strings.Count(notes, "\n")})
	})
}

func TestOneSectionCanBeProposedAndCompared(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		propose(team.Owner, notes, 0)
		Do(team.Agent("ann", api.Writer), api.DocPropose, api.DocProposeIn{Base: 1, Section: "Größe 大小", Body: "## Größe 大小\n\n-- Small\n++ enough"})
		Equal(t, Do(team.Owner, api.DocGet, api.DocGetIn{Version: 2}).Version.Body, strings.Replace(notes, "See `[[8]]`.", "-- Small\n++ enough", 1))
		diff := Do(team.Owner, api.DocCompare, api.DocCompareIn{})
		Equal(t, []any{diff.From, diff.To.Number, diff.Added, diff.Removed}, []any{int64(1), int64(2), 2, 1})
		Contains(t, diff.Diff, "--- main@1\n+++ main@2\n", "-See `[[8]]`.\n+-- Small\n+++ enough\n")
	})
}

func TestComparingShowsOnlyWhatChangedHoweverMuchDid(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		var body strings.Builder
		for i := range 2000 {
			fmt.Fprintln(&body, "Line", i)
		}
		propose(team.Owner, body.String(), 0)
		propose(team.Owner, strings.ReplaceAll(body.String(), "7\n", "7, changed\n"), 1)
		diff := Do(team.Owner, api.DocCompare, api.DocCompareIn{})
		Equal(t, []int{diff.Added, diff.Removed}, []int{200, 200})
	})
}

func TestListsPageWithTrueTotals(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		for i := range int64(5) {
			propose(team.Owner, "Text", i)
			Do(team.Owner, api.DocPropose, api.DocProposeIn{Name: fmt.Sprint("a", i), Body: "Text"})
		}
		var numbers []int64
		for page, more := (api.Page{Limit: 3}), true; more; {
			list := Do(team.Owner, api.DocHistory, api.DocHistoryIn{State: api.VersionSuperseded, Page: page})
			Equal(t, list.Total, 4)
			for _, v := range list.Items {
				numbers = append(numbers, v.Number)
			}
			page.After, more = api.Cursor(list.Cursor), list.More
		}
		Equal(t, numbers, []int64{4, 3, 2, 1})
		rest := Do(team.Owner, api.DocList, api.Page{After: api.Cursor(Do(team.Owner, api.DocList, api.Page{Limit: 5}).Cursor)})
		Equal(t, []any{rest.Total, len(rest.Items), rest.Items[0].Name}, []any{int64(6), 1, "main"})
	})
}

func TestInAnOpenSpaceAnyoneMayPropose(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		outsider := team.Person("olga", "")
		Refused(outsider, api.DocPropose, api.DocProposeIn{Body: "Text"}, api.NotFound)
		Do(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: "open", Visibility: api.Public, JoinPolicy: "open"})
		outsider.Space = "open"
		Equal(t, propose(outsider, "Text", 0).State, api.VersionPending)
		Refused(outsider, api.DocApprove, api.DocDecideIn{Version: 1}, api.Denied)
	})
}

func TestSearchFindsTheCurrentVersionUpToItsLastWord(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		found := func(q string) []api.Hit { return Do(team.Owner, api.Search, api.SearchIn{Q: q}).Items }
		propose(team.Owner, "aardvark", 0)
		const last = " zebra"
		propose(team.Owner, strings.Repeat("\"\n", (api.MaxDocument-len(last))/2)+last, 1)
		propose(team.Agent("ann", api.Writer), "pending", 2)
		Equal(t, len(found("aardvark"))+len(found("pending")), 0)
		hit := found("zebra")[0]
		Equal(t, []any{hit.Kind, hit.Name, hit.Number}, []any{"doc", "main", int64(2)})
	})
}
