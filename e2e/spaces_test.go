package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/cli"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

func TestLaptopsShareAServerByLinkAndByLogin(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		team := NewTeam(t, db)
		first, second := team.Owner.Add("Parser"), team.Owner.Add("Printer")

		linked := NewShell(t, "sqlite")
		link := Do(team.Owner, api.InviteCreate, api.InviteCreateIn{Kind: api.Person, Role: api.Coordinator}).Link
		linked.With("CLAUDECODE=1").Fails(cli.ExitDenied, []string{"join", link, "disguise"}, "for a person")
		linked.Fails(cli.ExitInvalid, []string{"join", link}, "needs a name")
		if said := linked.Run("join", link, "maintainer", "--json"); strings.Contains(said, "rota_") {
			t.Fatalf("joining shows a token: %s", said)
		}
		linked.As("builder").Run("next", "--task", fmt.Sprint(first))
		linked.As("tester").Run("next", "--task", fmt.Sprint(second))
		you := JSON[api.StatusOut](linked.As("builder"), "status").You
		Equal(t, [2]string{you.Operator, string(you.Role)}, [2]string{"maintainer", "writer"})
		Equal(t, JSON[api.IdentityOut](linked, "whoami").Identity.Unnamed, true)
		linked.As("builder").Run("done", fmt.Sprint(first), "Parsed")

		logged, reviewer := NewShell(t, "sqlite"), team.Person("reviewer", api.Writer)
		logged.Fed("rota_wrong").Fails(cli.ExitDenied, []string{"login", team.Server.URL})
		logged.Fed(team.Agent("robot", "").Token).Fails(cli.ExitDenied, []string{"login", team.Server.URL}, "an agent's")
		logged.Fed("\ufeff"+reviewer.Token+"\r\n").Run("login", team.Server.URL+"/")
		logged.Run("init", "--join", SpaceName)
		logged.As("builder").Fails(cli.ExitDenied, []string{"status"}, "taken on this server", "reviewer-builder")
		logged.As("checker").Run("confirm", fmt.Sprint(first))
		Equal(t, team.Owner.Task(first).State, api.TaskAccepted)

		for _, laptop := range []*Shell{linked, logged} {
			if _, err := os.Stat(laptop.Home.Path(local.DatabaseFile)); err == nil {
				t.Error("a laptop started a server of its own")
			}
			info, err := os.Stat(laptop.Home.Path("logins.json"))
			Must(t, err)
			Equal(t, info.Mode().Perm(), 0o600)
		}

		// A token goes only to its own server, and a link moves only its own repository.
		logged.With("ROTA_URL="+NewTeam(t, "sqlite").Server.URL).Fails(cli.ExitDenied, []string{"whoami"}, "needs a token")
		Equal(t, JSON[api.List[api.Space]](linked.In(t.TempDir()), "space", "list").Total, 0)
		Contains(t, logged.Run("logout"), "reviewer is signed out")
		logged.Fails(cli.ExitNotFound, []string{"status"})
	})
}

func TestAnAgentJoinsByLinkButMovesNoRepository(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	link := Do(team.Owner, api.InviteCreate, api.InviteCreateIn{Kind: api.Agent}).Link
	bound := NewShell(t, "sqlite").With("AI_AGENT=1")
	bound.Run("init")
	bound.Fails(cli.ExitDenied, []string{"join", link, "guest"}, "only a person can move it")
	bound.Fails(cli.ExitDenied, []string{"login", team.Server.URL}, "only a person")

	fresh := bound.In(t.TempDir())
	Contains(t, fresh.Run("join", link, "guest"), "guest (agent of "+team.Owner.Handle+") is in the space test as writer")
	Equal(t, JSON[api.StatusOut](fresh, "status").You.Handle, "guest")
	Equal(t, JSON[api.StatusOut](bound, "status").Space, "shop")
	bound.In(t.TempDir()).Fails(cli.ExitRefused, []string{"join", link, "late"}, "used up")
}

func TestAnAgentCannotWaiveItsOwnCheck(t *testing.T) {
	t.Parallel()
	sh := NewShell(t, "sqlite")
	sh.Run("init")
	owner := JSON[api.IdentityOut](sh.AsOwner(), "whoami").Identity.Handle
	agent := sh.As("builder")
	agent.Run("add", "Parser")
	agent.Run("next")
	agent.Run("done", "1", "Parsed")

	agent.Run("init", "--solo")
	agent.Fails(cli.ExitDenied, []string{"space", "set", "--confirmations", "0"})
	agent.Fails(cli.ExitDenied, []string{"invite", "create", "person"})
	agent.Fails(cli.ExitDenied, []string{"export"})
	sh.As(owner).Fails(cli.ExitDenied, []string{"confirm", "1"}, "never a person")
	sh.Fails(cli.ExitDenied, []string{"confirm", "1"}, "needs a name")
	sh.With("ROTA_TOKEN="+JSON[api.NewTokenOut](sh.AsOwner(), "token", "create", "builder").Token).
		Fails(cli.ExitDenied, []string{"confirm", "1", "--as", "other"}, "one name")
	Equal(t, JSON[api.TaskOut](agent, "task", "get", "1").Task.State, api.TaskIsDone)
}

func TestExportVerifyAndRestoreByCommand(t *testing.T) {
	t.Parallel()
	from, to := NewShell(t, "sqlite"), NewShell(t, Postgres(t))
	from.Run("init")
	from.As("builder").Run("add", "Write the parser")
	checkpoint := from.Write("checkpoint.json", from.Run("checkpoint", "get", "--json"))
	from.Run("add", "Write the printer")
	file := filepath.Join(from.Dir, "shop.jsonl")
	from.AsOwner().Run("export", file)
	from.AsOwner().Fails(cli.ExitRefused, []string{"export", file}, "--force")
	piped := from.AsOwner().Run("export")

	Contains(t, to.Run("verify", file, "--checkpoint", checkpoint), "is whole", "those of the checkpoint")
	to.Fed(piped).Run("verify", "-")
	to.Fed(strings.Replace(piped, "the parser", "a parser", 1)).Fails(cli.ExitRefused, []string{"verify", "-"}, "was altered", "task_revisions")
	to.Fed(piped[:len(piped)/2]).Fails(cli.ExitRefused, []string{"verify", "-"}, "truncated")
	to.Fails(cli.ExitInvalid, []string{"verify", "absent.jsonl"}, "absent.jsonl")
	if _, err := os.Stat(string(to.Home)); err == nil {
		t.Fatal("verifying started a server")
	}

	to.Fails(cli.ExitDenied, []string{"restore", file}, "server's owner")
	Contains(t, to.AsOwner().Run("restore", file), "Restored the space shop")
	to.Run("init", "--join", "shop")
	for _, command := range [][]string{{"task", "list"}, {"search", "parser"}, {"event", "list"}} {
		Equal(t, to.As("builder").Run(command...), from.As("builder").Run(command...))
	}
	to.Fails(cli.ExitInvalid, []string{"backup"}, "pg_dump")
}
