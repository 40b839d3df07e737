// Package httpapi serves the operations over HTTP.
package httpapi

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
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
		op, err := input.Operation(r.PathValue("operation"))
		var reply api.Reply
		if err == nil {
			reply, err = serve(d, op, r)
		}
		if err != nil {
			Refuse(w, err)
			return
		}
		if reply.Mail > 0 {
			w.Header().Set(api.HeaderMail, strconv.FormatInt(reply.Mail, 10))
		}
		if reply.Counted > 0 {
			w.Header().Set(api.HeaderShown, strconv.Itoa(reply.Counted))
		}
		if send := func() { writeJSON(w, http.StatusOK, reply.Output) }; op.Write {
			send()
		} else {
			withRoom(w, r, reply.Output, send)
		}
	})
	mountSpaces(mux, d)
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
		Shown: api.Shown(r.Header.Get(api.HeaderShown)),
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

// Query reads a call's input from a request's query string.
func Query(r *http.Request) (input.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil { // r.URL.Query would drop the field, and a filter would go unnoticed
		return nil, api.Errorf(api.Invalid, "the query string cannot be read: %v", err).WithFix("Percent-encode each value.")
	}
	values := input.Values{}
	for name, given := range query {
		values[name] = input.OneOrMany(given)
	}
	return values, nil
}

// ReadBody reads a request's body, and one byte more if it is past a limit.
func ReadBody(r *http.Request, limit int) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, int64(limit)+1))
	if err != nil && api.CodeOf(err) == "" {
		err = api.Errorf(api.Invalid, "the request's body broke off: %v", err).WithFix("Send it again.")
	}
	return body, err
}

func serve(d *dispatch.Dispatcher, op *api.Spec, r *http.Request) (_ api.Reply, err error) {
	req := Request(r, op.Name)
	switch {
	case r.Method == http.MethodGet && !op.Write:
		values, err := Query(r)
		if err != nil {
			return api.Reply{}, err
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
	switch req.Input, err = ReadBody(r, op.MaxBytes()); {
	case err != nil:
		return api.Reply{}, err
	case len(req.Input) > op.MaxBytes():
		return api.Reply{}, input.RequestTooLarge(op)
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
