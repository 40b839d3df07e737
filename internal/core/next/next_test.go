package next_test

import (
	"fmt"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/render"
	. "rota/internal/rotatest"
)

func TestAHiddenResultLeavesTheStoredAnswersOfDoneAndNext(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		n := ann.Take(ann.Add("Work")).Task.Number
		calls := func() (texts string) {
			for _, call := range []struct {
				by    *Member
				op    *api.Spec
				input string
			}{{ann, api.TaskDone.Spec, fmt.Sprintf(`{"task": %d, "result": "hunter2"}`, n)}, {bob, api.Next.Spec, `{}`}} {
				reply, err := call.by.Do(t.Context(), api.Request{Operation: call.op.Name, Input: []byte(call.input), IdempotencyKey: "once"})
				Must(t, err)
				text := &render.Text{}
				Must(t, text.Answer(call.op, reply.Output))
				texts += string(reply.Output) + text.String()
			}
			return texts
		}
		Contains(t, calls(), "hunter2")
		Do(team.Owner, api.PostHide, api.PostReasonIn{PostIn: api.PostIn{Post: 1}})
		Equal(t, strings.Contains(calls(), "hunter2"), false)
	})
}
