package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/httpapi"
	"rota/internal/input"
)

// maxMessage is what the SDK takes over stdio. It holds the largest attachment.
const maxMessage = mcp.DefaultMaxLineLength

// HTTP serves MCP's streamable HTTP transport, with no state between requests.
// The space is ?space=, the Rota-Space header, or the only one that the caller sees.
func HTTP(do api.Transport) http.Handler {
	open := func(ctx context.Context, req mcp.Request) *bridge.Bridge {
		header := req.GetExtra().Header
		c := &client.Client{Transport: do, Credentials: httpapi.Credentials(header), Space: header.Get(api.HeaderSpace)}
		if c.Space == "" {
			if spaces, err := client.Call(ctx, c, api.SpaceList, api.Page{Limit: 1}); err == nil && spaces.Total == 1 {
				c.Space = spaces.Items[0].Name
			}
		}
		return &bridge.Bridge{Client: c}
	}
	server := New(func(ctx context.Context, req *mcp.CallToolRequest) (*bridge.Bridge, error) {
		return open(ctx, req), nil
	})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				open(ctx, req).Shown(ctx, Preface())
			}
			return next(ctx, method, req)
		}
	})
	transport := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: maxMessage, PropagateRequestCancellation: true,
		DisableLocalhostProtection: true, // httpapi.Guard does that, and knows the public address
	})
	// The SDK decodes a message several times over, so large ones take turns.
	large := make(chan struct{}, 1)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := do(r.Context(), httpapi.Request(r, api.Whoami.Name)); api.CodeOf(err) == api.Unauthenticated {
			httpapi.Refuse(w, err)
			return
		}
		message, err := readMessage(r)
		if err != nil {
			httpapi.Refuse(w, err)
			return
		}
		if len(message) > api.SmallRequest {
			select {
			case large <- struct{}{}:
				defer func() { <-large }()
			case <-r.Context().Done():
				return
			}
		}
		r.Body = io.NopCloser(bytes.NewReader(message))
		r.Header.Set(api.HeaderSpace, cmp.Or(r.URL.Query().Get("space"), r.Header.Get(api.HeaderSpace)))
		transport.ServeHTTP(w, r)
	})
}

func readMessage(r *http.Request) ([]byte, error) {
	message, err := httpapi.ReadBody(r, maxMessage)
	if len(message) > maxMessage {
		err = api.Errorf(api.TooLarge, "an MCP message can hold %d MiB at most", maxMessage>>20).WithFix("Split it, or use the CLI or HTTP.").With("limit", maxMessage)
	}
	return message, cmp.Or(err, input.CheckValues(message, input.MaxValues))
}
