package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"rota/api"
	"rota/internal/render"
)

// A page's twin, for agents, is at its address plus this.
const twinSuffix = ".md"

type twinKey struct{}

type answer struct {
	op     *api.Spec
	output []byte
}

// withoutTwinSuffix routes a twin to its page. The page of something whose own
// name ends in the suffix is told apart by a final slash.
func withoutTwinSuffix(r *http.Request) *http.Request {
	path, twin := strings.CutSuffix(r.URL.Path, twinSuffix)
	if path != "/" {
		path = strings.TrimSuffix(path, "/")
	}
	r = r.Clone(context.WithValue(r.Context(), twinKey{}, twin))
	r.URL.Path, r.URL.RawPath = path, ""
	return r
}

func isTwin(r *http.Request) bool { return r.Context().Value(twinKey{}) == true }

func (v *visit) twinAddress() string {
	twin := *v.r.URL
	twin.Path += twinSuffix
	return twin.RequestURI()
}

// writeTwin writes the page's answers as agents read them everywhere. Each line
// of a member's text starts with a mark, so none can close its code block.
func (v *visit) writeTwin(p page) {
	var out strings.Builder
	for _, a := range v.answers {
		if v.refusal == nil {
			var text render.Text
			v.fail(text.Answer(a.op, a.output))
			fmt.Fprintf(&out, "\n## %s\n\n```text\n%s```\n", a.op.Name, text.String())
		}
	}
	v.w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
	if v.refusal != nil {
		var text render.Text
		text.Error(v.refusal)
		v.w.WriteHeader(v.refusal.Code.Status())
		_, _ = fmt.Fprint(v.w, text.String())
		return
	}
	if p.Redirect != "" {
		path, _, _ := strings.Cut(p.Redirect, "#")
		http.Redirect(v.w, v.r, path+twinSuffix, http.StatusSeeOther)
		return
	}
	_, _ = fmt.Fprintf(v.w, "# %s\n%s", v.r.URL.EscapedPath(), out.String())
}
