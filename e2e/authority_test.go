package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/cli"
	"rota/internal/drill"
	. "rota/internal/rotatest"
)

// scriptedSession returns the shell of a new session, for which this test stands
// in for the client, and a function that fires its hooks.
func scriptedSession(s *Shell, id string) (session *Shell, fire func(event string) string) {
	session = s.With("CLAUDE_CODE_SESSION_ID="+id, fmt.Sprint("CLAUDE_PID=", os.Getpid()), "ROTA_HOOK_TIMEOUT=1m")
	fire = func(event string) string {
		var answer struct {
			HookSpecificOutput struct{ AdditionalContext string }
		}
		if out := session.Fed(fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q}`, event, id, s.Dir)).Run("hook", "claude"); out != "" {
			Must(s, json.Unmarshal([]byte(out), &answer))
		}
		return answer.HookSpecificOutput.AdditionalContext
	}
	fire("SessionStart")
	return session, fire
}

func TestAnApprovalReachesABlockedSessionAndOnlyAGrantLetsItProceed(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		s := initialised(t, db)
		person := s.AsOwner()
		agent, fire := scriptedSession(s, "blocked")
		person.Run("add", "Migrate the orders")
		agent.Run("next")
		Contains(t, agent.Run("gate", "open", "Drop the old table", "--kind", "approval", "--task", "1"), "Only a person can clear it")
		Contains(t, person.Run("attention"), "gate 1", "| Drop the old table")
		Contains(t, agent.Run("gate", "check", "1"), "Still blocked", "No action until it clears")

		elsewhere := "commit:" + strings.Repeat("c", 40)
		Contains(t, person.Run("gate", "clear", "1", "--evidence", elsewhere), "cleared by", "GATE_CLEARED to claude-1")
		Contains(t, fire("PostToolBatch"), "(person): shop/gate:1 GATE_CLEARED", "Grant: none", "notice.verify notice=1", api.PermitsNothing)
		Equal(t, fire("PostToolBatch"), "")
		s.Write("draft.sql", "DROP TABLE orders_old;\n")
		Contains(t, agent.Run("notice", "verify", "1"), "ready_for_human", "with uncommitted changes", "lacks "+elsewhere)
		Contains(t, person.Run("attention"), "claude-1 has no grant")

		person.Run("grant", "issue", "claude-1", "1", "Drop orders_old on staging")
		Contains(t, fire("PostToolBatch"), "Grant: 1", "notice.verify notice=2")
		Contains(t, agent.Run("notice", "verify", "2"), "proceed", "(person):\n| Drop orders_old on staging")
		Contains(t, agent.Run("next"), "Gate 1: approval, cleared by", "| Drop orders_old on staging", "rota gate verify 1")
		Contains(t, person.Run("gate", "get", "1"), "Notice 1, GATE_CLEARED to claude-1: delivered")
	})
}

func TestNoOtherNameInitOrEditGetsASessionPastAnApprovalOrACheck(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		s := initialised(t, db)
		agent, _ := scriptedSession(s, "eager")
		s.AsOwner().Run("member", "add", "claude-1", "admin")
		agent.Run("add", "Write it")
		agent.Run("gate", "open", "Publish it", "--kind", "approval")
		agent.Run("add", "Publish", "--gates", "1")
		agent.Run("next")
		agent.Run("done", "1", "Written")

		agent.Run("init", "--solo")
		for _, disguise := range []*Shell{agent, agent.As("reviewer"), agent.AsOwner()} {
			for _, args := range [][]string{
				{"confirm", "1"}, {"gate", "clear", "1"}, {"grant", "issue", "claude-1", "1", "Publish"}, {"task", "delete", "2", "Again"},
				{"task", "change", "2", "--revision", "1", "--reason", "Approved", "--clear", "gates"},
			} {
				disguise.Fails(cli.ExitDenied, args)
			}
		}
		Equal(t, JSON[api.TaskOut](s, "task", "get", "1").Task.State, api.TaskIsDone)
		Equal(t, JSON[api.TaskOut](s, "task", "get", "2").Task.WaitsForGates, []int64{1})
	})
}

func TestATerminalMustConfirmWhatTouchesAnApproval(t *testing.T) {
	t.Parallel()
	s := initialised(t, "sqlite")
	s.Run("gate", "open", "Publish it", "--kind", "approval")
	s.Run("gate", "open", "Tests pass")
	s.Run("add", "Publish", "--gates", "1,2")
	s.Run("add", "Announce", "--after", "1")
	typing := func(answer, command string) string {
		out, err := s.Fed(answer+"\n").Program("script", "-qec", "rota "+command, "/dev/null").CombinedOutput()
		if len(out) == 0 {
			Skip(t, "util-linux's script cannot give a terminal: %v", err)
		}
		return string(out)
	}
	for _, command := range []string{
		"gate clear 1", "gate refuse 1 No", "task delete 1 Again", "task change 1 --revision 1 --reason Free --gates 2", "task change 2 --revision 1 --reason Free --clear after",
	} {
		Contains(t, typing("no", command), "Type yes", "HUMAN_ONLY")
	}
	Contains(t, typing("no", "task change 1 --revision 1 --reason Sooner --priority 0"), "revision 2")
	Contains(t, typing("no", "gate clear 2 --evidence commit:4f2a9c1"), "cleared by")
	Contains(t, typing("yes", "gate clear 1"), "cleared by")
}

func TestDoctorDrillsANoticeAndTouchesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	s := NewShell(t, "sqlite")
	r := JSON[drill.Receipt](s.As("someone").With("ROTA_SPACE=mine"), "doctor", "--notices")
	Equal(t, []any{r.OK, r.Public.Outcome, r.Public.Verdict, len(r.Public.Checks)}, []any{true, api.NoticeDelivered, api.ReadyForHuman, 6})

	full, public, found := strings.Cut(s.Run("doctor", "--notices"), "safe to publish")
	Equal(t, found, true)
	for _, private := range []string{"on " + r.Private.Session.Host, "rota-drill-", "commit:"} {
		Contains(t, full, private)
		Equal(t, strings.Contains(public, private), false)
	}
	for _, path := range []string{string(s.Home), r.Private.Session.Dir} {
		_, err := os.Stat(path)
		Equal(t, os.IsNotExist(err), true)
	}
}
