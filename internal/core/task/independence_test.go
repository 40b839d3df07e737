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

func TestATaskCannotBeMadeIndependentOfItsHoldersOwnWork(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		code, test := a.Add("Implement"), a.Add("Test")
		a.Finish(code)
		a.Take(test)
		apart := api.TaskChangeIn{Task: test, Revision: 1, Reason: "Fresh eyes", IndependentOf: []api.TaskRef{api.TaskNumber(code)}}
		Refused(team.Owner, api.TaskChange, apart, api.TaskSelfCheck)
		Do(team.Owner, api.TaskRelease, api.TaskReasonIn{Task: test, Reason: "Fresh eyes"})
		Do(team.Owner, api.TaskChange, apart)
		Refused(a, api.Next, api.NextIn{Task: test}, api.TaskSelfCheck)
	})
}
