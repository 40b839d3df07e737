package bridge

import (
	"context"
	"strings"

	"rota/api"
	"rota/client"
)

func init() { before(api.PostSend, refuseBareHandle) }

// refuseBareHandle catches `rota send builder < notes.md`, which would post the
// name to everyone and drop the text.
func refuseBareHandle(ctx context.Context, b *Bridge, in *api.PostSendIn) error {
	toEveryone, oneWord := in.To+in.Channel == "" && in.Task+in.ReplyTo == 0, !strings.ContainsAny(in.Body, " \n")
	if !toEveryone || !oneWord {
		return nil
	}
	if found, _ := client.Call(ctx, b.Client, api.MemberGet, api.MemberIn{Handle: in.Body}); found.Member.Handle == "" {
		return nil // a word like any other
	}
	return api.Errorf(api.Invalid, "the post holds only the name %s", in.Body).
		WithFix("To write to that member, add the text, or - for standard input. To post just that word, name a channel.")
}
