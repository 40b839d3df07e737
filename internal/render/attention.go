package render

import "rota/api"

func init() {
	show(api.SpaceAttention, func(t *Text, out api.AttentionOut) {
		if out.Paused {
			t.Line("The space is paused: nobody is woken.")
		}
		if out.Total == 0 {
			t.Line("Nothing needs attention.")
		} else {
			list(t, out.List, "items", t.attention)
		}
		if out.DeferredTotal > 0 {
			t.Heading("Deferred (%d of %d):", len(out.Deferred), out.DeferredTotal)
		}
		for _, item := range out.Deferred {
			if !item.Until.IsZero() {
				item.What += " until " + t.when(item.Until)
			}
			t.Row(item.Quote, item.What)
		}
	})
}

func (t *Text) attention(item api.AttentionItem) {
	t.Heading("%s: %s, since %s", item.Kind, item.What, t.when(item.Since))
	if item.Quote.Text != "" {
		t.Row(item.Quote, " ")
	}
	t.brief(api.AskBrief{Blocks: item.Blocks, Fallback: item.Fallback})
	switch {
	case item.Presence != "" && item.SeenAt.IsZero():
		t.Line("  %s is %s, and was never seen.", item.Member, item.Presence)
	case item.Presence != "":
		t.Line("  %s is %s, last seen %s.", item.Member, item.Presence, t.when(item.SeenAt))
	}
	if len(item.HoldsUp) > 0 {
		t.Line("  It holds up %s.", numbers(item.HoldsUp))
	}
	if item.Alternative != "" {
		t.Line("  %s", item.Alternative)
	}
}
