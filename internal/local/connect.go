package local

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/version"
)

// Start says when a transport may start the local server.
type Start bool

// The choices.
const (
	StartIfNeeded Start = true
	NeverStart    Start = false
)

type retryKey struct{}

// Transport reaches the local server over its socket.
func (h Home) Transport(start Start) api.Transport {
	send := client.HTTP("http://localhost", &http.Client{Transport: &http.Transport{
		DisableCompression: true,
		IdleConnTimeout:    time.Second, // or it would outlive its bridge
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return h.connect(ctx, start, ctx.Value(retryKey{}) == true)
		},
	}})
	return func(ctx context.Context, req api.Request) (api.Reply, error) {
		return send(context.WithValue(ctx, retryKey{}, req.Retry), req)
	}
}

func (h Home) connect(ctx context.Context, start Start, retry bool) (net.Conn, error) {
	record, recorded := h.Record()
	if start == NeverStart || !outdated(record) {
		conn, err := h.dial(ctx, record)
		switch {
		case err == nil:
			return conn, nil
		case errors.Is(err, fs.ErrPermission):
			return nil, h.explain(err)
		case start == NeverStart, retry && !recorded: // a call that `rota stop` cut off must not undo it
			return nil, api.Errorf(api.Unavailable, "the local server is not running").WithFix("Any new command starts it.")
		}
	}
	if err := h.EnsureServer(ctx); err != nil {
		return nil, err
	}
	record, _ = h.Record()
	return h.dial(ctx, record)
}

func outdated(r Record) bool { return r.Auto && version.This().Newer(r.Build) }

// Running returns the record of the local server, if it answers.
func (h Home) Running(ctx context.Context) (Record, bool) {
	record, recorded := h.Record()
	conn, err := h.dial(ctx, record)
	if err == nil {
		_ = conn.Close()
	}
	return record, recorded && err == nil
}
