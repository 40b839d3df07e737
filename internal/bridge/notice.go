package bridge

import (
	"context"
	"strings"

	"rota/api"
	"rota/internal/render"
)

func init() {
	before(api.NoticeVerify, func(ctx context.Context, b *Bridge, in *api.NoticeVerifyIn) error {
		return b.locate(ctx, &in.LocalCheckout)
	})
	before(api.GateVerify, func(ctx context.Context, b *Bridge, in *api.GateVerifyIn) error {
		return b.locate(ctx, &in.LocalCheckout)
	})
	after(api.NoticeVerify, nameMissingEvidence)
	after(api.GateVerify, nameMissingEvidence)
}

// locate says where the caller's checkout stands, unless the caller has. Outside git it says nothing.
func (b *Bridge) locate(ctx context.Context, at *api.LocalCheckout) error {
	if *at == (api.LocalCheckout{}) {
		work, _ := b.Checkout.Work(ctx)
		*at = api.LocalCheckout{Commit: work.Commit, Branch: work.Branch, Dirty: work.Changes != ""}
	}
	return nil
}

func nameMissingEvidence(ctx context.Context, b *Bridge, out api.VerifyOut, text *render.Text) {
	for _, locator := range out.Evidence {
		commit := locator[strings.LastIndexAny(locator, ":@")+1:]
		if (strings.HasPrefix(locator, "commit:") || strings.HasPrefix(locator, "pr:")) && b.Checkout.Lacks(ctx, commit) {
			text.MissingEvidence(locator)
		}
	}
}
