package post_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

func TestAnyMixtureOfFiltersListsWhatMeetsThemAll(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		r, handles := rand.New(rand.NewPCG(1, 0)), []string{"a", "b", "c"}
		kinds, channels := []api.PostKind{api.PostMessage, api.PostWarn}, []string{"general", "dev"}
		var members []*Member
		for _, handle := range handles {
			members = append(members, team.Agent(handle, api.Writer))
		}
		var all []api.Post
		for i := range 40 {
			from, in := r.IntN(3), api.PostSendIn{Kind: Pick(r, kinds), PostWords: api.PostWords{Body: fmt.Sprint(i), Fingerprints: []string{Pick(r, handles)}}}
			if in.Channel = Pick(r, channels); r.IntN(2) == 0 {
				in.Channel, in.To = "", handles[(from+1+r.IntN(2))%3]
			}
			p := Do(members[from], api.PostSend, in).Post
			if r.IntN(5) == 0 {
				p = Do(members[from], api.PostRetract, api.PostReasonIn{PostIn: api.PostIn{Post: p.Number}}).Post
			}
			all = append(all, p)
		}
		for range 100 {
			in, want := api.PostListIn{Order: Pick(r, []string{"oldest", "newest"}), Page: api.Page{Limit: 7}}, slices.Clone(all)
			for _, filter := range []func(api.Post) bool{
				func(p api.Post) bool { in.Channel = "dev"; return p.Channel == "dev" },
				func(p api.Post) bool { in.Direct = true; return p.To != "" },
				func(p api.Post) bool { in.Participant = "a"; return p.To != "" && (p.To == "a" || p.Author == "a") },
				func(p api.Post) bool { in.Conversation = 1; return p.Conversation == 1 },
				func(p api.Post) bool { in.Author = "b"; return p.Author == "b" },
				func(p api.Post) bool { in.Kind = kinds[len(in.Author)]; return p.Kind == in.Kind },
				func(p api.Post) bool { in.Fingerprint = "c"; return p.Fingerprints[0] == "c" },
				func(p api.Post) bool { in.Standing = true; return p.Standing() },
			} {
				if r.IntN(4) == 0 {
					want = slices.DeleteFunc(want, func(p api.Post) bool { return !filter(p) })
				}
			}
			if in.Order == "newest" {
				slices.Reverse(want)
			}
			var got []api.Post
			for more := true; more; {
				page := Do(team.Owner, api.PostList, in)
				Equal(t, page.Total, int64(len(want)))
				got, in.After, more = append(got, page.Items...), api.Cursor(page.Cursor), page.More
			}
			Equal(t, got, want)
		}
	})
}

func TestAListRefusesAMistypedHandle(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Agent("builder", api.Writer)
		for operation, fields := range map[string][]string{"post.list": {"author", "participant"}, "ask.list": {"to", "from"}, "task.list": {"holder"}} {
			for _, field := range fields {
				_, err := team.Owner.Raw(operation, Args{field: "biulder"})
				Contains(t, IsRefusal(t, err, api.NotFound).Message, "builder")
			}
		}
	})
}
