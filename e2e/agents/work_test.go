package agents_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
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

func TestAnAgentTakesATaskByMCPAndFinishesIt(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		tm.peer("add", "Write the greeting")
		Contains(t, tm.Run("rota", "doctor"), "have never fired")
		requests := tm.Work(
			model.Use(tm.Rota("next", nil)),
			model.Use(tm.Write(tm.Path("greeting"), "Hello\n")),
			model.Use(tm.Rota("done", Args{"task": 1, "result": "It says hello."})))

		firstIn(t, requests, 1, "You are "+tm.handle)
		Contains(t, requests[1].Latest(), "| Write the greeting")
		task := tm.task()
		Equal(t, task.State, api.TaskIsDone)
		Equal(t, task.Result.Author, tm.handle)
		Equal(t, tm.sessions(), nil)
		Contains(t, tm.Run("rota", "doctor"), "a session last started")
	})
}

func TestAnEditToAnothersPathIsDenied(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		tm.peer("path", "reserve", "src/**")
		edit := tm.Write(tm.Path("src/a.go"), "package a\n")
		requests := tm.Work(
			model.Use(edit),
			model.Use(tm.Write(tm.Path("free.go"), "package free\n")).After(func() {
				if tm.exists("src/a.go") {
					t.Error("the reserved file was written")
				}
				tm.peer("path", "release")
			}),
			model.Use(edit))

		Contains(t, requests[1].Latest(), "src/a.go is reserved", "Ask peer")
		firstIn(t, requests, 3, "path freed")
		Equal(t, []bool{tm.exists("free.go"), tm.exists("src/a.go")}, []bool{true, true})
	})
}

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

func TestCommitsInSiblingWorktreesNameTheirAuthors(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, clients.Claude{}, "--guard")
	config := tm.Run("cat", ".git/config", tm.Home+"/.gitconfig")
	const commit = "git commit --quiet --allow-empty --message Work"
	work := func(client clients.Client, command string, line func(*clients.Agent) []string) {
		tm.Run("git", "worktree", "add", "--quiet", "../"+client.Name())
		agent := tm.In("../" + client.Name()).Install(client)
		agent.Run("rota", "setup", client.Name())
		agent.Model.Script(model.Use(agent.Shell(command)))
		words := line(agent)
		agent.Run(words[0], words[1:]...)
	}
	plainly := func(a *clients.Agent) []string { return a.Headless("Begin.") }
	// Codex's sandbox lets nothing write to .git.
	unsandboxed := func(a *clients.Agent) []string {
		line := plainly(a)
		line[slices.Index(line, "--sandbox=workspace-write")] = "--sandbox=danger-full-access"
		return line
	}
	work(clients.Claude{}, commit, plainly)
	work(clients.Gemini{}, "rota exec -- "+commit, plainly)
	work(clients.Codex{}, commit, unsandboxed)
	tm.Run("git", "worktree", "remove", "../codex")
	tm.Run("git", "branch", "--move", "codex", "trailer")
	work(clients.Codex{}, commit, func(a *clients.Agent) []string {
		return append([]string{"rota", "exec", "--as", "builder", "--"}, unsandboxed(a)...)
	})
	tm.Run("sh", "-c", commit)

	for branch, want := range map[string]string{
		"claude": "claude-1 Operator", "gemini": "gemini-1 Operator", "codex": "builder Operator",
		"trailer": "Operator Operator codex-1", "main": "Operator Operator",
	} {
		got := tm.Run("git", "log", "-1", "--format=%s: %an %cn %(trailers:key=Rota-Agent,valueonly)", branch, "--")
		Equal(t, strings.TrimSpace(got), "Work: "+want)
	}
	Equal(t, tm.Run("cat", ".git/config", tm.Home+"/.gitconfig"), config)
}

// start runs the client in the background, up to a tool call that lasts until the file hold.go exists.
func (tm *team) start(after ...model.Step) *exec.Cmd {
	tm.Model.Script(append([]model.Step{model.Use(tm.Rota("next", nil)), model.Use(tm.Rota("call", Args{
		"operation": "task.progress", "input": `{"task": 1, "note": "Half way."}`,
	})), model.Use(tm.blocks("hold"))}, after...)...)
	// Codex asks before a tool that may destroy, as call may.
	line := tm.Headless("Begin.", map[string][]string{"codex": {"-c", `mcp_servers.rota.default_tools_approval_mode="approve"`}}[tm.Name()]...)
	client := tm.Command(line[0], line[1:]...)
	Must(tm.t, client.Start())
	tm.t.Cleanup(func() { tm.WriteFile("hold.go", "") })
	Eventually(tm.t, "the long command starts", func() bool { return tm.exists("hold.started") })
	return client
}

func TestAKilledAgentsTaskAndPathsComeFree(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		tm.peer("add", "Write the parser", "--paths", "src/**")
		tm.owner("space", "set", "--claim-grace", "6s")
		client := tm.start()
		Equal(t, string(tm.task().Holder), tm.handle)
		Must(t, syscall.Kill(-client.Process.Pid, syscall.SIGKILL))
		_ = client.Wait()

		tm.owner("inbox", "list", "--wait", "2m")
		Equal(t, tm.task().State, api.TaskOpen)
		Contains(t, tm.peer("next"), "Half way.")
		Equal(t, read[api.List[api.Reservation]](tm, "path", "list").Items[0].Holder, "peer")
		told := read[api.List[api.InboxItem]](tm, "inbox", "list").Items
		Equal(t, fmt.Sprint(len(told), told[0].Reason), fmt.Sprint(1, api.ReasonTaskLapsed))
	})
}

func TestALongCommandKeepsItsClaim(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		const ttl = 6 * time.Second
		tm.peer("add", "Run the slow tests")
		tm.owner("space", "set", "--claim-ttl", ttl.String())
		client := tm.start(model.Use(tm.Rota("done", Args{"task": 1, "result": "They pass."})))
		time.Sleep(3 * ttl) // the passing of time is what is tested
		tm.WriteFile("hold.go", "")
		Must(t, client.Wait())

		task := tm.task()
		Equal(t, task.State, api.TaskIsDone)
		Equal(t, task.Lapses, 0)
	})
}
