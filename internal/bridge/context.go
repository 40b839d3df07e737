package bridge

import (
	"context"
	"time"

	"rota/api"
	"rota/client"
)

// Shown tells the server how many bytes the caller was just given to read.
// Only space.stats needs to know, so it neither fails nor waits long.
func (b *Bridge) Shown(ctx context.Context, bytes int) {
	if bytes <= 0 || b.AtTerminal || b.Client.Space == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
	defer cancel()
	_, _ = client.Call(ctx, b.Client, api.ContextAdd, api.ContextAddIn{Bytes: bytes})
}
