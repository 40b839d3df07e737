package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"rota/api"
	"rota/internal/input"
)

// outcome is where a write leads. Its zero value stays on the page.
type outcome struct {
	Location string
	Secret   *secret
}

// secret is shown once, right after the write that made it.
type secret struct{ Title, About, Value string }

var outcomes = map[*api.Spec]func(*visit, []byte) outcome{}

// after registers where an operation leads.
func after[In, Out any](op api.Op[In, Out], lead func(*visit, Out) outcome) {
	outcomes[op.Spec] = func(v *visit, output []byte) outcome {
		var out Out
		v.fail(json.Unmarshal(output, &out))
		return lead(v, out)
	}
}

// submit runs the operation of a form. The pages' script sends the header
// Rota-Inline and gets a fragment to show in place; without it, pages are whole.
func (s *Site) submit(w http.ResponseWriter, r *http.Request) {
	v := s.visit(w, r)
	result := v.run()
	switch inline := r.Header.Get("Rota-Inline") != ""; {
	case inline && v.refusal != nil:
		fragment, err := v.paint("problem", v.refusal)
		v.writeHTML(v.refusal.Code.Status(), fragment, err)
	case inline && result.Secret != nil:
		fragment, err := v.paint("secret-dialog", result.Secret)
		v.writeHTML(http.StatusOK, fragment, err)
	case inline:
		w.Header().Set("Location", result.Location)
		w.WriteHeader(http.StatusNoContent)
	case result.Secret != nil:
		v.serve(func(*visit) page { return page{Template: "secret", Title: result.Secret.Title, Data: result.Secret} })
	default:
		v.serve(func(*visit) page { return page{Redirect: cmp.Or(result.Location, v.origin())} })
	}
}

func (v *visit) run() outcome {
	op, err := input.Operation(v.r.PathValue("operation"))
	if v.fail(err); err != nil {
		return outcome{}
	}
	if v.readForm(); v.refusal != nil {
		return outcome{}
	}
	req := api.Request{Credentials: v.creds, Operation: op.Name, Space: v.space, IdempotencyKey: v.r.Header.Get(api.HeaderIdempotencyKey)}
	reply, err := v.site.Dispatcher.DoTyped(v.r.Context(), req, formValues(op, v.r.PostForm))
	v.site.counts.Clear() // a person's own act shows at once
	if v.fail(err); err != nil || outcomes[op] == nil {
		return outcome{}
	}
	return outcomes[op](v, reply.Output)
}

// readForm stores a form's files as attachments, and puts their hashes in their place.
func (v *visit) readForm() {
	const largest = 16 * api.MaxRequest
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, largest)
	if err := cmp.Or(v.r.ParseForm(), v.r.ParseMultipartForm(largest)); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		v.fail(api.Errorf(api.Invalid, "the form cannot be read: %v", err).WithFix("Shorten it, or attach less, and send it again."))
	}
	if v.r.MultipartForm == nil {
		return
	}
	for name, uploads := range v.r.MultipartForm.File {
		for _, upload := range uploads {
			var in api.AttachmentAddIn
			file, err := upload.Open() // it is in memory, as the whole form is
			if err == nil {
				in.Content, err = io.ReadAll(file)
			}
			v.fail(err)
			v.r.PostForm.Add(name, peek(v, api.AttachmentAdd, in).Attachment.SHA256)
		}
	}
}

// formValues reads a list from its lines; a line for a task is its title. An
// empty field is left out, except in a partial form, where it was emptied.
func formValues(op *api.Spec, form url.Values) input.Values {
	values, partial := input.Values{}, form.Has("_partial")
	form.Del("_partial")
	for name, given := range form {
		text := strings.ReplaceAll(strings.Join(given, "\n"), "\r\n", "\n")
		switch field, _ := fieldOf(op, name); {
		case text == "" && !partial:
		case field.List:
			items := []any{}
			for line := range strings.Lines(text) {
				switch line = strings.TrimSpace(line); {
				case line == "":
				case field.Kind == input.Object:
					items = append(items, input.Values{"title": line})
				default:
					items = append(items, line)
				}
			}
			values[name] = items
		default:
			values[name] = text
		}
	}
	return values
}

// origin is the page that a form was sent from.
func (v *visit) origin() string {
	if from, err := url.Parse(v.r.Referer()); err == nil && strings.HasPrefix(from.Path, "/spaces/") {
		return from.RequestURI()
	}
	return "/"
}
