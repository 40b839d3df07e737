package agents_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rota/api"
	"rota/e2e/clients"
	"rota/e2e/model"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

func TestCodexInCodeModeGetsMailAndDenialsToo(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, clients.Codex{Model: "gpt-6.1-sol"})
	tm.peer("path", "reserve", "a.go")
	script := func(call string) model.Step {
		return model.Use(model.Call{Tool: "exec", Input: "text(await tools." + call + ")"})
	}
	requests := tm.Work(
		script(`mcp__rota__status({})`).After(tm.sends("Use tabs.")),
		script(`apply_patch("*** Begin Patch\n*** Add File: a.go\n+package a\n*** End Patch\n")`).After(tm.sends("Leave a.go.")))

	Contains(t, requests[1].Latest(), "You are codex-1")
	firstIn(t, requests, 2, "Use tabs.")
	firstIn(t, requests, 3, "Leave a.go.")
	Contains(t, requests[2].Latest(), "a.go is reserved")
	Equal(t, tm.exists("a.go"), false)
}

func TestAnAgentCarriesOnWithoutTheServer(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		tm.Machine = tm.With("ROTA_HOOK_TIMEOUT=") // as users have it
		record, _ := local.Home(tm.Path("../data")).Record()
		signal := func(s syscall.Signal) { _ = syscall.Kill(record.PID, s) }
		t.Cleanup(func() { signal(syscall.SIGCONT) })
		signal(syscall.SIGSTOP)
		tm.Model.Script(
			model.Use(tm.Write(tm.Path("hung"), "written\n")),
			model.Use(tm.Write(tm.Path("stopped"), "written\n")).After(func() {
				signal(syscall.SIGCONT)
				tm.Run("rota", "stop")
			}))
		requests := tm.Work()

		Equal(t, len(requests), 3)
		Equal(t, []bool{tm.exists("hung"), tm.exists("stopped")}, []bool{true, true})
		if _, running := local.Home(tm.Path("../data")).Running(t.Context()); running {
			t.Error("a hook undid rota stop")
		}
	})
}

func TestOutsideARotaRepositoryAModelSeesNothingOfRota(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		tm.Run("rm", ".git/rota-space")
		for _, r := range tm.Work(model.Use(tm.Shell("true"))) {
			// Not the word within a path, such as that of the clients' cache.
			if found := regexp.MustCompile(`(?m)(^|[ _>"(])rota([^a-z].*)?$`).FindString(r.Text()); found != "" {
				t.Fatalf("the request speaks of rota: %.300s", found)
			}
		}
	})
}

// The user's own hook comes first in each client's file, and keeps running beside rota's.
func TestAProjectsSetupWorksBesideTheUsersOwnHooks(t *testing.T) {
	t.Parallel()
	for _, client := range clients.All() {
		t.Run(client.Name(), func(t *testing.T) {
			t.Parallel()
			tm := newTeam(t, client, "--dry-run")
			file := "." + client.Name() + map[bool]string{true: "/hooks.json", false: "/settings.json"}[client.Name() == "codex"]
			own := `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch own-hook-ran"}]}]}}`
			tm.WriteFile(file, own)
			tm.Run("rota", "setup", client.Name(), "--project")
			requests := tm.Work(model.Use(tm.Rota("status", nil)))

			Contains(t, requests[0].Text(), "You are "+tm.handle, "take, finish and check tasks")
			Contains(t, requests[1].Latest(), "You are "+tm.handle)
			Equal(t, tm.exists("own-hook-ran"), true)
			tm.Run("rota", "setup", "--project", "--remove")
			Equal(t, tm.Run("cat", file), own)
			Equal(t, tm.Run("git", "status", "--porcelain", "--untracked-files=all"), "?? "+file+"\n?? own-hook-ran\n")
		})
	}
}

func TestAResumedSessionStaysWhoItWas(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		tm.peer("add", "Write the greeting")
		tm.Model.Script(model.Use(tm.Rota("next", nil)), model.Say("later"), model.Use(tm.Rota("done", Args{"task": 1, "result": "Written."})))
		line := tm.Headless("Begin.")
		var started struct {
			Session string `json:"session_id"`
			Thread  string `json:"thread_id"`
		}
		Must(t, json.NewDecoder(strings.NewReader(tm.Run(line[0], line[1:]...))).Decode(&started))
		line = tm.Headless("Go on.", "--resume", started.Session)
		if started.Thread != "" {
			line = []string{"codex", "exec", "resume", "--dangerously-bypass-hook-trust", started.Thread, "Go on."}
		}
		tm.Run(line[0], line[1:]...)
		Equal(t, tm.task().Result.Author, tm.handle)
	})
}

func TestCodexsCommitsNameItByTrailerOrUnderExecAsAuthor(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, clients.Codex{}, "--guard")
	line := tm.Headless("Begin.")
	line[slices.Index(line, "--sandbox=workspace-write")] = "--sandbox=danger-full-access" // or nothing can write to .git
	for want, line := range map[string][]string{
		"Operator Operator codex-1": line,
		"builder Operator":          append([]string{"rota", "exec", "--as", "builder", "--"}, line...),
	} {
		tm.Model.Script(model.Use(tm.Shell("git commit --quiet --allow-empty --message Work")), model.Say("Committed."))
		tm.Run(line[0], line[1:]...)
		Equal(t, strings.TrimSpace(tm.Run("git", "log", "-1", "--format=%s: %an %cn %(trailers:key=Rota-Agent,valueonly)")), "Work: "+want)
	}
}

// The heartbeats of its MCP server keep a claim while no hook fires, and end with the client.
func TestAClaimOutlastsALongCommandButNotItsClient(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		const ttl = 6 * time.Second
		tm.peer("add", "Run the slow tests")
		tm.owner("space", "set", "--claim-ttl", ttl.String())
		tm.Model.Script(model.Use(tm.Rota("next", nil)), model.Use(tm.blocks("hold")))
		line := tm.Headless("Begin.")
		client := tm.Command(line[0], line[1:]...)
		Must(t, client.Start())
		t.Cleanup(func() { tm.WriteFile("hold.go", "") })
		Eventually(t, "the long command starts", func() bool { return tm.exists("hold.started") })
		time.Sleep(2 * ttl) // the passing of time is what is tested
		Equal(t, string(tm.task().Holder), tm.handle)

		Must(t, syscall.Kill(-client.Process.Pid, syscall.SIGKILL))
		_ = client.Wait()
		told := read[api.List[api.InboxItem]](tm, "inbox", "list", "--wait", "2m").Items
		Equal(t, fmt.Sprint(len(told), told[0].Reason), fmt.Sprint(1, api.ReasonTaskLapsed))
		Equal(t, tm.task().State, api.TaskOpen)
	})
}
