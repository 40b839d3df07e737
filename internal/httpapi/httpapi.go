// Package httpapi serves the operations over HTTP.
package httpapi

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rota/api"
	"rota/internal/dispatch"
	"rota/internal/input"
)

// Mount adds the API's routes.
func Mount(mux *http.ServeMux, d *dispatch.Dispatcher) {
	mux.HandleFunc("/v1/{operation}", func(w http.ResponseWriter, r *http.Request) {
		reply, err := serve(d, r)
		if err != nil {
			Refuse(w, err)
			return
		}
		if reply.Mail > 0 {
			w.Header().Set(api.HeaderMail, strconv.FormatInt(reply.Mail, 10))
		}
		writeJSON(w, http.StatusOK, reply.Output)
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, []byte(`{"status":"ok"}`))
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if d.Ready(ctx) != nil {
			Refuse(w, api.Errorf(api.Unavailable, "this node is stopping, or cannot reach its database").WithFix("Use another node."))
			return
		}
		writeJSON(w, http.StatusOK, []byte(`{"status":"ready"}`))
	})
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, OpenAPI())
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		var out api.MetricsOut
		reply, err := d.Do(r.Context(), Request(r, api.ServerMetrics.Name))
		if err == nil {
			err = json.Unmarshal(reply.Output, &out)
		}
		if err != nil {
			Refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = io.WriteString(w, out.Text)
	})
}

// Request reads the envelope of a call from an HTTP request's headers.
func Request(r *http.Request, operation string) api.Request {
	return api.Request{
		Credentials: Credentials(r.Header), Operation: operation, Space: r.Header.Get(api.HeaderSpace),
		IdempotencyKey: r.Header.Get(api.HeaderIdempotencyKey), CountMail: r.Header.Get(api.HeaderMail) != "",
	}
}

// Credentials reads who is calling.
func Credentials(h http.Header) api.Credentials {
	token := h.Get("Authorization")
	if scheme, rest, _ := strings.Cut(token, " "); strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(rest)
	}
	return api.Credentials{Token: token, As: h.Get(api.HeaderAs), Session: h.Get(api.HeaderSession), Machine: h.Get(api.HeaderMachine)}
}

func serve(d *dispatch.Dispatcher, r *http.Request) (api.Reply, error) {
	op, err := input.Operation(r.PathValue("operation"))
	if err != nil {
		return api.Reply{}, err
	}
	req := Request(r, op.Name)
	switch {
	case r.Method == http.MethodGet && !op.Write:
		values := input.Values{}
		for name, given := range r.URL.Query() {
			values[name] = input.OneOrMany(given)
		}
		return d.DoTyped(r.Context(), req, values)
	case r.Method != http.MethodPost:
		return api.Reply{}, api.Errorf(api.Invalid, "%s does not answer %s", op.Name, r.Method).WithFix("Use POST with a JSON body.")
	case r.URL.RawQuery != "":
		return api.Reply{}, api.Errorf(api.Invalid, "a POST takes no query string").WithFix("Put the fields in the JSON body.")
	case r.ContentLength > int64(op.MaxBytes()):
		return api.Reply{}, input.RequestTooLarge(op)
	case op.Large && (r.ContentLength < 0 || r.ContentLength > api.MaxRequest):
		// A stranger must not get the server to read a large body.
		if _, err := d.Do(r.Context(), Request(r, api.Whoami.Name)); api.CodeOf(err) == api.Unauthenticated {
			return api.Reply{}, err
		}
	}
	if req.Input, err = io.ReadAll(io.LimitReader(r.Body, int64(op.MaxBytes())+1)); err != nil {
		if api.CodeOf(err) != "" {
			return api.Reply{}, err
		}
		return api.Reply{}, api.Errorf(api.Invalid, "the request's body broke off: %v", err).WithFix("Send it again.")
	}
	return d.Do(r.Context(), req)
}

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, err error) {
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok {
		refusal = api.Errorf(api.Internal, "the answer could not be written").WithFix("Report it.")
	}
	switch refusal.Code {
	case api.Unauthenticated:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case api.RateLimited, api.Unavailable:
		w.Header().Set("Retry-After", "1")
	}
	// A message may repeat the caller's malformed bytes.
	body, _ := json.Marshal(api.ErrorOut{Error: refusal}, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	writeJSON(w, refusal.Code.Status(), body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	h := w.Header()
	h.Set("Content-Type", "application/json")
	h.Set("Content-Length", strconv.Itoa(len(body)))
	h.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
