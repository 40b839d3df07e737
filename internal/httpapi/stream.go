package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/dispatch"
	"rota/internal/input"
)

// quietFor this long, a stream sends a comment, so that proxies keep it open.
const quietFor = "25s"

// mountSpaces adds the routes of a space that do not answer JSON.
func mountSpaces(mux *http.ServeMux, d *dispatch.Dispatcher) {
	inSpace := func(r *http.Request) api.Request {
		req := Request(r, "")
		req.Space = r.PathValue("space")
		return req
	}
	mux.HandleFunc("GET /v1/spaces/{space}/events", func(w http.ResponseWriter, r *http.Request) { Stream(w, r, d, inSpace(r)) })
	mux.HandleFunc("GET /v1/spaces/{space}/attachments/{sha256}", func(w http.ResponseWriter, r *http.Request) {
		Download(w, r, d, inSpace(r), r.PathValue("sha256"))
	})
}

func read[In, Out any](r *http.Request, d *dispatch.Dispatcher, req api.Request, op api.Op[In, Out], values input.Values) (out Out, err error) {
	req.Operation = op.Name
	reply, err := d.DoTyped(r.Context(), req, values)
	if err != nil {
		return out, err
	}
	return out, json.Unmarshal(reply.Output, &out)
}

// Stream sends the journal of req's space as server-sent events: those after
// Last-Event-ID or ?after=, or else from now on. Each batch is a call of
// event.list with req's credentials, so the stream ends when access does.
func Stream(w http.ResponseWriter, r *http.Request, d *dispatch.Dispatcher, req api.Request) {
	after := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after"))
	first, err := read(r, d, req, api.EventList, input.Values{"after": after, "limit": "1"})
	if err != nil {
		Refuse(w, err)
		return
	}
	// An id beyond the end, as after a restore, must not hide what comes next.
	if seq, _ := strconv.ParseInt(after, 10, 64); after == "" || seq > first.Total {
		after = strconv.FormatInt(first.Total, 10)
	}
	h := w.Header()
	h.Set("Content-Type", "text/event-stream")
	h.Set("Cache-Control", "no-store")
	h.Set("X-Accel-Buffering", "no")
	flush := http.NewResponseController(w).Flush
	// The id sets the client's place even if it is cut off before any event.
	_, _ = fmt.Fprintf(w, "retry: 1000\nid: %s\n\n", after)
	for flush() == nil {
		page, err := read(r, d, req, api.EventList, input.Values{"after": after, "limit": "200", "wait": quietFor})
		if err != nil {
			return // the client connects again, and is then told why if it may not
		}
		if len(page.Items) == 0 {
			_, _ = fmt.Fprint(w, ":\n\n")
		}
		for _, event := range page.Items {
			data, _ := json.Marshal(event, json.Deterministic(true)) // it was just decoded
			after = strconv.FormatInt(event.Seq, 10)
			_, _ = fmt.Fprintf(w, "id: %s\ndata: %s\n\n", after, data)
		}
	}
}

// Download serves an attachment as a file to save or, with ?as=text, as plain
// text. A browser never runs it.
func Download(w http.ResponseWriter, r *http.Request, d *dispatch.Dispatcher, req api.Request, sha256 string) {
	out, err := read(r, d, req, api.AttachmentGet, input.Values{"sha256": sha256})
	if err != nil {
		Refuse(w, err)
		return
	}
	withRoom(w, r, out.Attachment.Content, func() { sendFile(w, r, out.Attachment) })
}

func sendFile(w http.ResponseWriter, r *http.Request, a api.Attachment) {
	h := w.Header()
	if strings.EqualFold(r.URL.Query().Get("as"), "text") {
		h.Set("Content-Type", "text/plain; charset=utf-8")
	} else {
		h.Set("Content-Type", "application/octet-stream")
		h.Set("Content-Disposition", `attachment; filename="`+a.SHA256+`"`)
	}
	h.Set("Content-Length", strconv.Itoa(len(a.Content)))
	h.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	h.Set("Cache-Control", "no-store")
	_, _ = w.Write(a.Content)
}
