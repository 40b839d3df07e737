package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"rota/api"
)

// HTTP returns the transport to the server at a base URL, or to the nodes of
// one server at several, separated by commas: it keeps to a node until that one
// is unavailable. If the server cannot be reached the refusal is UNAVAILABLE,
// unless hc's dialer gave its own.
func HTTP(urls string, hc *http.Client) api.Transport {
	var nodes []api.Transport
	for base := range strings.SplitSeq(urls, ",") {
		nodes = append(nodes, node(strings.TrimSuffix(strings.TrimSpace(base), "/"), hc))
	}
	var current atomic.Int64
	return func(ctx context.Context, req api.Request) (api.Reply, error) {
		at := current.Load()
		reply, err := nodes[at](ctx, req)
		if api.CodeOf(err) == api.Unavailable {
			current.CompareAndSwap(at, (at+1)%int64(len(nodes)))
		}
		return reply, err
	}
}

func node(base string, hc *http.Client) api.Transport {
	return func(ctx context.Context, req api.Request) (api.Reply, error) {
		r, err := newRequest(ctx, base, req)
		if err != nil {
			return api.Reply{}, err
		}
		response, err := hc.Do(r)
		if err != nil {
			return api.Reply{}, unreachable(ctx, base, err)
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return api.Reply{}, unreachable(ctx, base, err)
		}
		if response.StatusCode != http.StatusOK {
			return api.Reply{}, refusal(base, response.StatusCode, body)
		}
		mail, _ := strconv.ParseInt(response.Header.Get(api.HeaderMail), 10, 64)
		counted, _ := strconv.Atoi(response.Header.Get(api.HeaderShown))
		return api.Reply{Output: body, Mail: mail, Counted: counted}, nil
	}
}

func newRequest(ctx context.Context, base string, req api.Request) (*http.Request, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, base+"/v1/"+url.PathEscape(req.Operation), bytes.NewReader(req.Input))
	if err != nil || r.URL.Scheme != "http" && r.URL.Scheme != "https" {
		return nil, api.Errorf(api.Invalid, "%q is not a server's URL", base).WithFix("Give one such as http://127.0.0.1:7682.")
	}
	r.Header.Set("Content-Type", "application/json")
	if req.Token != "" {
		req.Token = "Bearer " + req.Token
	}
	if req.CountMail {
		r.Header.Set(api.HeaderMail, "?")
	}
	for _, h := range [...][2]string{
		{"Authorization", req.Token}, {api.HeaderAs, req.As}, {api.HeaderSession, req.Session}, {api.HeaderMachine, req.Machine},
		{api.HeaderSpace, req.Space}, {api.HeaderIdempotencyKey, req.IdempotencyKey}, {api.HeaderShown, string(req.Shown)},
	} {
		if strings.ContainsFunc(h[1], func(r rune) bool { return r < ' ' || r == 0x7f }) {
			return nil, api.Errorf(api.Invalid, "the value for %s holds a control character", h[0]).WithFix("Remove it; it is often a stray newline.")
		}
		if h[1] != "" {
			r.Header.Set(h[0], h[1])
		}
	}
	return r, nil
}

func unreachable(ctx context.Context, base string, err error) error {
	if refused, ok := errors.AsType[*api.Error](err); ok {
		return refused
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return api.Errorf(api.Unavailable, "no answer from %s: %v", base, err).WithFix("Check that the server runs and that the URL is right; `rota doctor` helps.")
}

func refusal(base string, status int, body []byte) error {
	var out api.ErrorOut
	if json.Unmarshal(body, &out) == nil && out.Error != nil && out.Error.Code != "" {
		return out.Error
	}
	code := api.Internal
	if status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout {
		code = api.Unavailable // a proxy, while the server restarts
	}
	return api.Errorf(code, "%s answered %d, and not as rota does", base, status).WithFix("Check that the URL is a rota server's.")
}
