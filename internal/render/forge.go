package render

import (
	"slices"
	"strings"

	"rota/api"
)

func init() {
	show(api.ForgeConnect, func(t *Text, out api.NewForgeOut) {
		t.Line("Add a webhook to the repository on GitHub or Gitea, for pushes and pull requests. The secret is shown only now.")
		t.Row(api.Quote{}, "URL:", out.Forge.URL)
		t.Row(api.Quote{}, "Secret:", out.Secret)
		t.Then("`forge.get` shows whether its events arrive.")
	})
	show(api.ForgeGet, (*Text).forge)
	show(api.ForgeDisconnect, (*Text).forge)
	show(api.PushReport, func(t *Text, out api.PushOut) { t.Pushes([]api.Push{out.Push}) })
	show(api.PushWait, func(t *Text, out api.PushWaitOut) {
		if len(out.Pushes) == 0 {
			t.Line("No new push.")
			return
		}
		t.Pushes(out.Pushes)
		t.Then("Acknowledge with `push.ack`, giving the branch and push %d.", out.Pushes[len(out.Pushes)-1].Number)
	})
	show(api.PushAck, func(t *Text, _ api.None) { t.Line("Acknowledged.") })
}

func (t *Text) forge(out api.ForgeOut) {
	switch f := out.Forge; {
	case !f.Connected:
		t.Line("No forge is connected. An admin connects one with `forge.connect`.")
	case f.HeardAt.IsZero():
		t.Line("%s connected a forge at %s, and no signed event has reached %s yet.", f.ConnectedBy, t.when(f.ConnectedAt), f.URL)
	default:
		t.Line("%s connected a forge at %s, whose latest event reached %s at %s.", f.ConnectedBy, t.when(f.ConnectedAt), f.URL, t.when(f.HeardAt))
	}
}

// Pushes writes a line for each push. Whoever pushed chose the branch's name.
func (t *Text) Pushes(pushes []api.Push) {
	short := func(hash string) string { return hash[:min(len(hash), 12)] }
	for _, p := range pushes {
		move := short(p.Before) + ".." + short(p.After)
		switch {
		case p.After == "":
			move = "deleted"
		case p.Before == "":
			move = short(p.After)
		}
		if known := slices.DeleteFunc(slices.Clone(p.Authors), func(handle string) bool { return handle == "" }); len(known) > 0 {
			move += " with commits by " + strings.Join(known, ", ")
		}
		t.Row(api.Quote{Text: p.Branch}, "Push", move)
	}
}
