// Package client calls a rota server from Go.
//
//	c := client.New("http://127.0.0.1:7682", token)
//	c.Space = "shop"
//	job, err := client.Call(ctx, c, api.Next, api.NextIn{})
//
// A refusal is an *api.Error.
package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"rota/api"
)

// DefaultPatience is the Patience of a new client.
const DefaultPatience = 10 * time.Second

// Client calls operations as one identity. It is safe for concurrent use.
type Client struct {
	api.Credentials
	Space     string
	Transport api.Transport
	// Patience is how long a call is retried while the server is unavailable or
	// limits its rate. Writes carry an idempotency key, so a retry is safe.
	Patience time.Duration
}

// New returns a client of the server at a URL.
func New(url, token string) *Client {
	return &Client{Credentials: api.Credentials{Token: token}, Transport: HTTP(url, http.DefaultClient), Patience: DefaultPatience}
}

// Call runs an operation.
func Call[In, Out any](ctx context.Context, c *Client, op api.Op[In, Out], in In) (out Out, err error) {
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	// The encoder puts this escape in place of bytes that are not UTF-8.
	if bytes.Contains(bytes.ReplaceAll(input, []byte(`\\`), nil), []byte(`\ufffd`)) {
		return out, api.Errorf(api.Invalid, "the input of %s is not valid UTF-8", op.Name).WithFix("Convert the text to UTF-8, or send it as an attachment.")
	}
	reply, err := c.Do(ctx, api.Request{Operation: op.Name, Input: input})
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(reply.Output, &out); err != nil {
		return out, fmt.Errorf("read the answer of %s: %w", op.Name, err)
	}
	return out, nil
}

// Do sends a request with the client's credentials, and retries it.
func (c *Client) Do(ctx context.Context, req api.Request) (api.Reply, error) {
	if req.Credentials = c.Credentials; req.Space == "" {
		req.Space = c.Space
	}
	if op := api.Find(req.Operation); req.IdempotencyKey == "" && (op == nil || op.Write) {
		// Keys in order of time keep the server's index compact.
		req.IdempotencyKey = strconv.FormatInt(time.Now().UnixMilli(), 36) + rand.Text()[:16]
	}
	var giveUp time.Time
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		reply, err := c.Transport(ctx, req)
		if code := api.CodeOf(err); code != api.Unavailable && code != api.RateLimited {
			return reply, err
		}
		if giveUp.IsZero() {
			req.Retry, giveUp = true, time.Now().Add(c.Patience)
		}
		if time.Until(giveUp) < pause {
			return reply, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return reply, err
		}
	}
}
