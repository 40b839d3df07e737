package reservation_test

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func paths(globs ...string) api.PathReserveIn { return api.PathReserveIn{Paths: globs} }

func holders(team *Team) (held []string) {
	for _, r := range Do(team.Owner, api.PathList, api.Page{}).Items {
		held = append(held, r.Holder+" "+r.Path)
	}
	return held
}

func TestAnOverlapIsRefusedWholeAndTheRefusedIsToldOnce(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		Do(a, api.PathReserve, paths("src/**/*.go", "src/**/*.go"))
		Do(a, api.PathReserve, paths("./src/**/*.go"))
		events := team.Events()
		for range 2 {
			refusal := Refused(b, api.PathReserve, paths("docs/", "**/main.*"), api.PathReserved)
			Equal(t, refusal.Details["holder"], "a")
		}
		Refused(b, api.PathReserve, paths("../outside"), api.Invalid)
		Refused(b, api.PathRelease, api.PathReleaseIn{Holder: "a"}, api.Denied)
		Equal(t, team.Events(), events)
		Equal(t, holders(team), []string{"a src/**/*.go"})

		Do(team.Owner, api.PathRelease, api.PathReleaseIn{Holder: "a"})
		Equal(t, b.Told(), []api.Reason{api.ReasonPathFreed})
		Do(b, api.PathReserve, paths("**/main.*"))
	})
}

func TestWhoeverWasRefusedATaskForItsPathsIsToldToo(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		Do(a, api.PathReserve, paths("src/**"))
		task := Do(b, api.TaskAdd, api.NewTask{Title: "Lexer", Paths: []string{"src/lex.go"}}).Task.Number
		Refused(b, api.Next, api.NextIn{Task: task}, api.PathReserved)
		Do(a, api.PathRelease, api.PathReleaseIn{})
		Equal(t, b.Told(), []api.Reason{api.ReasonPathFreed})
	})
}

func TestATasksPathsFollowItsClaim(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		Refused(a, api.TaskAdd, api.NewTask{Title: "Bad", Paths: []string{"src/["}}, api.Invalid)
		for _, path := range []string{"src/**", "src/a.go", "docs/a.md"} {
			Do(team.Owner, api.TaskAdd, api.NewTask{Title: "Change " + path, Paths: []string{path}})
		}
		Equal(t, a.Next().Task.Number, 1)
		Refused(b, api.PathReserve, api.PathReserveIn{Paths: []string{"go.mod"}, Task: 1}, api.TaskNotHolder)
		Do(a, api.PathReserve, api.PathReserveIn{Paths: []string{"go.mod"}, Task: 1})
		Equal(t, Refused(b, api.Next, api.NextIn{Task: 2}, api.PathReserved).Details["task"], 1.0)
		Equal(t, b.Next().Task.Number, 3)

		Do(a, api.TaskHandoff, api.TaskHandoffIn{Task: 1, To: "b"})
		b.Take(1)
		Equal(t, holders(team), []string{"b src/**", "b go.mod", "b docs/a.md"})
		Refused(b, api.PathRelease, api.PathReleaseIn{Paths: []string{"src/**"}}, api.Invalid)
		Do(b, api.TaskDone, api.TaskDoneIn{Task: 1, Result: "Done."})
		Equal(t, holders(team), []string{"b docs/a.md"})
		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "b"})
		Equal(t, holders(team), nil)
	})
}

func TestAReservationWithNoTaskExpiresLikeAClaim(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		Do(a, api.PathReserve, paths("src/"))
		team.Advance(3 * time.Hour)
		Do(a, api.Status, api.None{})
		team.Advance(3 * time.Hour)
		Equal(t, Do(team.Owner, api.PathList, api.Page{}).Items[0].ExpiresAt, team.Now().Add(time.Hour))
		team.Advance(time.Hour)
		Equal(t, holders(team), nil)
	})
}
