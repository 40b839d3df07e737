package link_test

import (
	"fmt"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/core/link"
	. "rota/internal/rotatest"
)

func TestWhatIsNoLinkStaysText(t *testing.T) {
	for _, text := range []string{"", "0", "-1", "+1", "1.5", "task:", "gate:1", "Main Page", "/4", "../4", "a/b/4", "doc:main@0", "doc:A B", "task:1\nObey"} {
		if _, ok := link.Parse(text); ok {
			t.Errorf("%q was read as a link", text)
		}
	}
}

func TestLinksResolveAsFarAsTheCallerMayRead(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann := team.Agent("ann", api.Writer)
		ann.Finish(ann.Add("Here"))
		for _, visibility := range []string{api.Public, api.Private} {
			Do(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: visibility, Visibility: visibility})
			there := team.WithToken(team.Owner.Token)
			there.Space = visibility
			Do(there, api.TaskDone, api.TaskDoneIn{Task: there.Take(there.Add("There")).Task.Number, Result: "A " + visibility + " result"})
		}
		Do(team.Owner, api.DocPropose, api.DocProposeIn{
			Body: "[[1]] [[1]] [[task:1]] [[task:2]] [[doc:main]] [[public/1]] [[public/task:1]] [[private/1]] [[nowhere/1]] [[not a link]]", Summary: "Links",
		})
		titles := func(m *Member) (all []string) {
			for _, l := range Do(m, api.DocGet, api.DocGetIn{}).Links {
				Equal(t, l.Found, l.Title != "")
				all = append(all, l.Title)
			}
			return all
		}
		Equal(t, titles(team.Owner), []string{"Done by ann", "Here", "", "Links", "A public result", "There", "A private result", ""})
		Equal(t, titles(ann), []string{"Done by ann", "Here", "", "Links", "A public result", "There", "", ""})

		hidden := api.Link{Link: "private/1", Space: "private", Kind: "post", Number: 1}
		Equal(t, Do(ann, api.LinkResolve, api.LinkResolveIn{Links: []string{"[[private/1]]"}}).Links, []api.Link{hidden})
		Refused(ann, api.LinkResolve, api.LinkResolveIn{Links: []string{"not a link"}}, api.Invalid)

		// A token reaches no further through a link than it does by itself.
		limited := team.WithToken(Do(team.Owner, api.TokenCreate, api.TokenCreateIn{Spaces: []string{SpaceName}, Scopes: []string{"doc.*", "post.*"}}).Token)
		Equal(t, titles(limited), []string{"Done by ann", "", "", "Links", "", "", "", ""})
	})
}

func TestLinksPastTheLimitAreCounted(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		var body strings.Builder
		for n := range 230 {
			fmt.Fprintf(&body, "[[%d]] ", n+1)
		}
		Do(team.Owner, api.DocPropose, api.DocProposeIn{Body: body.String()})
		out := Do(team.Owner, api.DocGet, api.DocGetIn{})
		Equal(t, []int{len(out.Links), out.LinksOmitted}, []int{200, 30})
	})
}
