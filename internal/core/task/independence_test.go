package task_test

import (
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

func TestATaskThatTwoPeoplesAgentsHeldCanStillBeChecked(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{ReviewPolicy: new(api.OtherOperator)})
		other := team.Person("other", api.Writer)
		first, second := team.Agent("first", api.Writer), other.Agent("second", api.Writer)
		n := first.Add("Parser")
		first.Take(n)
		Do(first, api.TaskRelease, api.TaskReasonIn{Task: n, Reason: "Stuck"})
		second.Finish(n)

		Refused(first, api.TaskConfirm, api.TaskConfirmIn{Task: n}, api.TaskSelfCheck)
		Refused(other, api.TaskConfirm, api.TaskConfirmIn{Task: n}, api.TaskSelfCheck)
		Equal(t, team.Owner.Confirm(n).Review, api.ReviewSameOperator)
	})
}
