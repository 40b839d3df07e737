package trial

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
	"rota/internal/trial/report"
)

func TestMeasuresComeFromTheSpacesOwnRecords(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		const timeout = api.Duration(time.Hour)
		team.Set(api.Settings{WakesPerHour: new(0)})
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		n, started := team.Owner.Add("Work"), team.Now()
		observed := func() report.Observed {
			h, err := readHistory(t.Context(), team.Owner.Client)
			Must(t, err)
			return h.measure(started, team.Now(), timeout, []string{"a", "b"})
		}
		ask := func(question string, lifetime time.Duration) api.AskIn {
			return api.AskIn{Ask: Do(a, api.AskOpen, api.AskOpenIn{To: "b", Question: question, ExpiresIn: api.Duration(lifetime)}).Ask.Number}
		}
		team.Advance(time.Second)
		a.Take(n)
		Do(a, api.TaskRelease, api.TaskReasonIn{Task: n, Reason: "Later"})
		a.Finish(n)
		Do(b, api.TaskReject, api.TaskRejectIn{Task: n, Reason: "Wrong"})
		helpful, idle := ask("Which?", time.Hour), ask("Sure?", time.Hour)
		ask("Anyone?", time.Minute)
		Do(b, api.InboxWait, api.InboxWaitIn{})
		team.Advance(time.Minute)
		Equal(t, observed(), report.Observed{TimeUntilChecked: timeout, TimeBlocked: api.Duration(3 * time.Minute), WorkDoneTwice: 2, AsksExpired: 1, Loops: 1})

		for in, after := range map[api.AskIn]string{helpful: "new", idle: "old"} {
			Do(b, api.AskAnswer, api.AskBodyIn{AskIn: in, PostWords: api.PostWords{Body: "The " + after + " one."}})
			Do(a, api.AskClose, api.AskCloseIn{AskIn: in, AskOutcome: api.AskOutcome{Outcome: "adopted", Before: "old", After: after}})
		}
		team.Advance(time.Minute)
		a.Finish(n)
		team.Owner.Confirm(n)
		team.Advance(time.Minute)
		Equal(t, observed(), report.Observed{
			TimeUntilChecked: api.Duration(121 * time.Second), TimeBlocked: api.Duration(3 * time.Minute),
			WorkDoneTwice: 2, AdviceAdopted: 1, AsksExpired: 1, Interventions: 1, Loops: 1,
		})
	})
}
