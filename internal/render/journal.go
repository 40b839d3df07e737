package render

import (
	"strings"

	"rota/api"
)

func init() {
	show(api.CheckpointGet, func(t *Text, out api.CheckpointOut) {
		t.checkpointRow(out.Checkpoint)
		t.Line("Key: %s", out.Checkpoint.Key)
		t.Then("Save this with --json, and later give it to rota verify --checkpoint.")
	})
	show(api.CheckpointList, func(t *Text, page api.List[api.Checkpoint]) { list(t, page, "checkpoints", t.checkpointRow) })
}

func (t *Text) checkpointRow(c api.Checkpoint) {
	state := "verified"
	if !c.Verified {
		state = "DOES NOT MATCH THE JOURNAL"
	}
	t.Row(api.Quote{}, plural(c.Size, "event"), t.when(c.At), c.Root, state)
}

// Verified says what an export holds and who signed it.
func (t *Text) Verified(v api.Verified) {
	t.Line("The export of %s, by %s at %s, is whole: %s, with a journal of %s.",
		v.Space, v.ExportedBy, t.when(v.ExportedAt), plural(v.Records, "record"), plural(v.Events, "event"))
	t.Line("Signed by: %s", v.Key)
}

// Restored says what a restore made, and how people get back in.
func (t *Text) Restored(out api.RestoreOut) {
	t.Verified(out.From)
	t.Heading("Restored the space %s, which is %s and owned by %s.", out.Space.Name, out.Space.Visibility, out.Space.Owner)
	var people []string
	for _, i := range out.Created {
		if i.Kind == api.Person {
			people = append(people, i.Handle)
		}
	}
	if len(people) > 0 {
		t.Line("These people are new here: %s. Give each a first token with rota token create HANDLE.", strings.Join(people, ", "))
	}
	t.Then("Tokens, invites, webhooks and sessions are not in an export. Bind a repository with rota init --join %s.", out.Space.Name)
}
