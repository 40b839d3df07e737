package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/cli"
	. "rota/internal/rotatest"
)

// atTerminal runs a command line as the person at a terminal, who types what is given.
func atTerminal(s *Shell, typed, command string) string {
	s.Helper()
	out, err := s.Fed(typed+"\n").Program("script", "-qec", command, "/dev/null").CombinedOutput()
	if len(out) == 0 {
		Skip(s, "util-linux's script cannot give a terminal: %v", err)
	}
	return string(out)
}

// Two people, each with a home, a clone and agents of their own, share a server on PostgreSQL.
func TestTwoPeopleWorkForADay(t *testing.T) {
	t.Parallel()
	db := Postgres(t)
	host, lead, peer := NewShell(t, db), NewShell(t, "sqlite"), NewShell(t, "sqlite")
	server := startNode(host, db)
	origin := filepath.Join(host.Dir, "../origin.git")
	host.Git("clone", "-q", "--bare", ".", origin)
	clone := func(s *Shell, name string) *Shell {
		s.Git("clone", "-q", origin, "../"+name)
		return s.In(filepath.Join(s.Dir, "..", name))
	}
	commit := func(s *Shell, branch, file string) {
		s.Git("switch", "-qC", branch)
		s.Write(file, "Written on "+branch+"\n")
		s.Git("add", file)
		s.Git("commit", "-qm", "Add "+file)
		s.Git("push", "-q", "origin", branch)
	}
	lead, peer = clone(lead, "main"), clone(peer, "main")

	// The first person signs in and makes the space; the second joins by a link.
	lead.Fed("rota_wrong").Fails(cli.ExitDenied, []string{"login", server.url()}, "does not know this token")
	lead.Fed(JSON[api.NewTokenOut](host.AsOwner(), "person", "create", "lead").Token).Run("login", server.url())
	Contains(t, lead.Run("init", "shop"), "on the server "+server.url())
	atTerminal(lead, "yes", "rota space set --review-policy other_operator --upkeep=false")
	peer.Run("join", regexp.MustCompile(`http\S+/invite/\S+`).FindString(atTerminal(lead, "yes", "rota invite create person")), "peer")

	// A second clone knows nothing of that server, and says how to tell it.
	second := clone(peer, "second")
	second.Fails(cli.ExitNotFound, []string{"init", "--join", "shop"}, "the local server", "rota login URL")
	second.Run("login", server.url())
	second.Run("init", "--join", "shop")

	// Planning.
	lead.Write("../plan.json", `[
		{"key": "table", "title": "Add the users table", "paths": ["db/**"]},
		{"title": "Tidy the seeds", "paths": ["db/seeds.sql"], "priority": 3},
		{"title": "Drop the old table", "after": ["table"]}]`)
	Contains(t, atTerminal(lead, "", "rota task plan --file ../plan.json"), "Added tasks 1 to 3")
	lead.Git("worktree", "add", "-q", "../builder")
	builder := lead.In(filepath.Join(lead.Dir, "../builder")).With("AI_AGENT=1").As("builder")
	tester, coder := lead.With("AI_AGENT=1").As("tester"), second.With("AI_AGENT=1").As("coder")

	// A conflict over a name, and one over paths.
	Contains(t, builder.Run("next"), "work: task 1")
	coder.As("builder").Fails(cli.ExitDenied, []string{"next"}, "peer-builder")
	coder.Fails(cli.ExitRefused, []string{"next", "2"}, "PATH_RESERVED", "builder")

	// A question.
	coder.Run("ask", "builder", "When is db/ free?", "--fallback", "Wait")
	waiter := startWaiting(coder)
	Contains(t, builder.Run("inbox"), "| When is db/ free?", "rota ask answer 1")
	builder.Run("ask", "answer", "1", "Within the hour")
	Contains(t, waiter.ends(t, 0), "| Within the hour")

	// A crash of the server, which loses nothing, and one of an agent, whose task goes to the other team.
	builder.Run("task", "progress", "1", "The up half is written")
	server.kill()
	Contains(t, lead.Try("doctor").Stdout, "problem server:", "go to "+server.url())
	server.start()
	atTerminal(lead, "", "rota space set --claim-ttl 1s")
	builder.Run("status")
	Eventually(t, "the claim lapses", func() bool { return JSON[api.TaskOut](coder, "task", "get", "1").Task.Lapses == 1 })
	atTerminal(lead, "", "rota space set --claim-ttl 4h")
	Contains(t, atTerminal(lead, "", "rota inbox"), "builder fell silent")
	Contains(t, coder.Run("next"), "work: task 1", "The claim of builder lapsed", "| The up half is written")
	builder.Fails(cli.ExitRefused, []string{"done", "1", "Back again"}, "held by coder")

	// A rejection, by a checker on another machine who has only the commit and the patch.
	commit(coder, "users", "db/up.sql")
	coder.Write("db/down.sql", "DROP TABLE users;\n")
	patch := JSON[api.TaskOut](coder, "done", "1", "Added both halves").Task.Result.Diff
	coder.As("helper").Fails(cli.ExitDenied, []string{"confirm", "1"}, "TASK_SELF_CHECK")
	Contains(t, tester.Run("next", "--job", "check"), "lacks commit", "users", patch)
	tester.Run("attachment", "get", patch, "--out", "../work.patch")
	Contains(t, tester.Git("apply", "--check", "--stat", "../work.patch"), "db/down.sql")
	tester.Run("reject", "1", "down.sql is not committed")
	Contains(t, coder.Run("next"), "work: task 1", "| down.sql is not committed")
	commit(coder, "users", "db/down.sql")
	coder.Run("done", "1", "Committed both halves")
	Contains(t, tester.Run("confirm", "1", "--method", "ran"), "accepted")

	// An approval.
	Contains(t, builder.Run("next"), "work: task 3", "Builds on", "lacks commit")
	builder.Run("gate", "open", "Drop users_old", "--kind", "approval", "--task", "3")
	builder.Run("inbox")
	waiter = startWaiting(builder)
	builder.Fails(cli.ExitDenied, []string{"gate", "clear", "1"}, "HUMAN_ONLY")
	Contains(t, atTerminal(peer, "yes", "rota gate clear 1"), "DENIED")
	Contains(t, atTerminal(lead, "", "rota attention"), "Drop users_old")
	Contains(t, atTerminal(lead, "y", "rota gate clear 1"), `(gate clear 1, on the gate "Drop users_old")`, "nothing was done")
	atTerminal(lead, "yes", "rota gate clear 1")
	Contains(t, waiter.ends(t, 0), "gate 1")
	commit(builder, "drop", "db/drop.sql")
	builder.Run("done", "3", "Dropped it")
	confirmed := atTerminal(peer, "", "rota confirm 3")
	Contains(t, confirmed, "accepted (independent)")
	Equal(t, strings.Contains(confirmed, "rota next"), false) // a person would take a task by it

	// The merge.
	Contains(t, lead.Run("unmerged"), "| drop: Dropped it", "not fetched or else squashed: #1")
	lead.Git("fetch", "-q")
	Contains(t, lead.Run("unmerged"), "| users: Committed both halves", "| drop: Dropped it")
	lead.Git("merge", "-q", "--no-edit", "origin/users", "drop")
	Equal(t, lead.Run("unmerged"), "No accepted commit waits to be merged here.\n")
}
