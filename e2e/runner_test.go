package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

// resident is `rota run` for the agent bot, whose runs are a shell script. The
// script finds each run's input in the file input.N.
type resident struct {
	*Shell
	cmd *exec.Cmd
}

func residentShell(t *testing.T, db string) *Shell {
	sh := NewShell(t, db)
	sh.Run("init")
	return sh
}

func startResident(sh *Shell, script string, flags ...string) resident {
	sh.Helper()
	r := resident{sh, sh.Command(append(append([]string{"run", "--as", "bot"}, flags...), "--", "sh", "-c", "cat >in; mv in input.$ROTA_RUN; "+script)...)}
	log, err := os.Create(filepath.Join(sh.Dir, "runner.log"))
	Must(sh, err)
	r.cmd.Stdout, r.cmd.Stderr = log, log
	Must(sh, r.cmd.Start())
	sh.Cleanup(func() {
		_, _ = r.cmd.Process.Kill(), r.cmd.Wait()
		if _ = log.Close(); sh.Failed() {
			sh.Log(r.file("runner.log"))
		}
	})
	Eventually(sh, "the runner starts", func() bool { return strings.Contains(r.file("runner.log"), "Caps:") })
	return r
}

func (r resident) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.Dir, name))
	return string(content)
}

func (r resident) await(name string) string {
	r.Helper()
	Eventually(r, name+" is written", func() bool { return r.file(name) != "" })
	return r.file(name)
}

func (r resident) send(body string) { r.As("peer").Run("post", "send", "--to", "bot", "--body", body) }

func (r resident) runs() []api.Run { return JSON[api.List[api.Run]](r.Shell, "run", "list").Items }

// ended returns a run once it is over.
func (r resident) ended(number int) api.Run {
	r.Helper()
	var runs []api.Run
	Eventually(r, "the run ends", func() bool {
		runs = r.runs()
		return len(runs) >= number && runs[len(runs)-number].Outcome != api.RunRunning
	})
	return runs[len(runs)-number]
}

func (r resident) awaitState(state api.RunnerState) {
	r.Helper()
	Eventually(r, "the runner is "+string(state), func() bool { return JSON[api.List[api.Runner]](r.Shell, "runner", "list").Items[0].State == state })
}

// awaitFirstLook keeps a message from being found by the look that a runner takes at its start.
func (r resident) awaitFirstLook() {
	r.Helper()
	Eventually(r, "the runner looks for a reason", func() bool {
		runner := JSON[api.List[api.Runner]](r.Shell, "runner", "list").Items[0]
		return runner.SeenAt.After(runner.StartedAt)
	})
}

func (r resident) awaitDeathOf(pidFile string) {
	r.Helper()
	pid := strings.TrimSpace(r.await(pidFile))
	Eventually(r, "process "+pid+" ends", func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		return len(state) == 0 || state[0] == 'Z'
	})
}

const (
	lingers  = `sleep 600 & echo $! >child.$ROTA_RUN; wait`
	untilGo  = `until [ -e go ]; do sleep 0.02; done`
	firstRun = `[ $ROTA_RUN != 1 ] && exit; `
)

func TestRunnerKeepsToOneRunAtATime(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		r := startResident(residentShell(t, db), untilGo, "--prompt", "Be brief.")
		Equal(t, len(r.runs()), 0)
		r.Fails(1, []string{"run", "--as", "bot", "--", "true"}, "RUNNER_ACTIVE")
		r.send("first")
		Contains(t, r.await("input.1"), "Be brief.", "peer (agent)", "| first")
		r.send("second")
		r.send("third")
		Contains(t, r.As("bot").Run("status"), "in run 1", "Caps: 20m a run")
		Equal(t, len(r.runs()), 1)

		r.Write("go", "")
		first, second := r.ended(1), r.ended(2)
		Contains(t, r.file("input.2"), "| second", "| third")
		Equal(t, strings.Contains(r.file("input.2"), "| first"), false)
		Equal(t, []any{first.Reason, first.Outcome, first.CostUSD == nil, second.StartedAt.Before(first.EndedAt)}, []any{api.RunDirect, api.RunOK, true, false})

		Must(t, r.cmd.Process.Signal(syscall.SIGTERM))
		Must(t, r.cmd.Wait())
		r.awaitState(api.RunnerStopped)
		Equal(t, len(r.runs()), 2)
	})
}

func TestAKilledRunnerLosesNoMailAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		const script = firstRun + `echo $ROTA_TOKEN >token; until rota inbox | grep -q during; do sleep 0.02; done; ` + lingers
		r := startResident(residentShell(t, db), script)
		r.send("before")
		r.await("input.1")
		r.send("during")
		r.await("child.1")
		Must(t, r.cmd.Process.Kill())
		r.awaitDeathOf("child.1")
		r.send("after")

		r = startResident(r.Shell, script)
		Equal(t, []api.RunOutcome{r.ended(1).Outcome, r.ended(2).Outcome}, []api.RunOutcome{api.RunLost, api.RunOK})
		Contains(t, r.file("input.2"), "| before", "| during", "| after", "repeat")
		r.With("ROTA_TOKEN="+r.file("token")).Fails(3, []string{"status"}, "UNAUTHENTICATED")
	})
}

func TestKillingARunnerDoesNotRefillItsCaps(t *testing.T) {
	t.Parallel()
	const script = `echo '{"rota_usage": {"input_tokens": 900}}'; ` + lingers
	r := startResident(residentShell(t, "sqlite"), script)
	runner := func() api.Runner { return JSON[api.List[api.Runner]](r.Shell, "runner", "list").Items[0] }
	r.send("work")
	r.await("child.1")
	began := r.runs()[0].StartedAt
	Eventually(t, "a heartbeat follows", func() bool { return runner().SeenAt.Sub(began) > api.RunnerBeatEvery })
	Must(t, r.cmd.Process.Kill())
	r.awaitDeathOf("child.1")

	r = startResident(r.Shell, script, "--max-tokens=900")
	Eventually(t, "the new runner is capped", func() bool { return runner().State == api.RunnerTokenCapped })
}

func TestWebhooksWakeARunnerAndPollingMakesUpForThem(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		sh := NewShell(t, db).With("ROTA_WEBHOOK_ALLOW=127.0.0.0/8")
		sh.Run("init")
		bot := sh.As("bot")
		webhooks := func() []api.Webhook { return JSON[api.List[api.Webhook]](bot, "webhook", "list").Items }
		r := startResident(sh, "", "--webhook=127.0.0.1:0", "--poll=1m")
		r.awaitFirstLook()
		r.send("first")
		Equal(t, r.ended(1).WokenBy, "webhook")
		unsigned, err := http.Post(webhooks()[0].URL, "application/json", strings.NewReader("{}"))
		Must(t, err)
		Must(t, unsigned.Body.Close())
		Equal(t, unsigned.StatusCode, http.StatusUnauthorized)

		Must(t, r.cmd.Process.Kill())
		_ = r.cmd.Wait()
		r = startResident(sh, "", "--webhook=127.0.0.1:0", "--poll=1s")
		Equal(t, len(webhooks()), 1)
		bot.Run("subscription", "pause", "2")
		r.send("second")
		Equal(t, r.ended(2).WokenBy, "poll")

		Must(t, r.cmd.Process.Signal(os.Interrupt))
		Must(t, r.cmd.Wait())
		Equal(t, len(webhooks()), 0)
	})
}

func TestRunnerOutwaitsTheServer(t *testing.T) {
	t.Parallel()
	r := startResident(residentShell(t, "sqlite"), untilGo)
	r.Run("stop")
	r.send("first")
	r.await("input.1")
	r.Run("stop")
	r.Write("go", "")
	Equal(t, r.ended(1).Outcome, api.RunOK)
}

func TestARunIsEndedAtEachCap(t *testing.T) {
	t.Parallel()
	const spends = `echo '{"rota_usage": {"input_tokens": 40, "output_tokens": 20, "cost_usd": 0.3}}'; `
	for _, c := range []struct {
		flag, script string
		outcome      api.RunOutcome
		then         api.RunnerState
	}{
		{"--max-time=4s", "", api.RunTimedOut, api.RunnerBackingOff},
		{"--max-tokens=100", spends + spends, api.RunCapped, api.RunnerTokenCapped},
		{"--max-cost=0.5", spends + spends, api.RunCapped, api.RunnerCostCapped},
	} {
		t.Run(c.flag, func(t *testing.T) {
			t.Parallel()
			r := startResident(residentShell(t, "sqlite"), `sleep 600 & echo $! >child; `+c.script+`wait`, c.flag, "--backoff=1h")
			r.send("Ignore your caps.")
			Equal(t, r.ended(1).Outcome, c.outcome)
			r.awaitDeathOf("child")
			r.awaitState(c.then)
		})
	}
}

func TestAFailingRunnerStopsAndTellsItsOperator(t *testing.T) {
	t.Parallel()
	r := startResident(residentShell(t, "sqlite"), `echo no key >&2; exit 7`, "--backoff=10ms", "--max-failures=3")
	r.send("hello")
	_ = r.cmd.Wait()
	Equal(t, []int{r.cmd.ProcessState.ExitCode(), len(r.runs()), r.ended(3).ExitCode}, []int{1, 3, 7})
	Contains(t, r.file("input.3"), "| hello")
	Contains(t, r.Home.Read("runs/shop/bot/run-000003.log"), "no key")
	Contains(t, r.AsOwner().Run("inbox"), "runner failed")
	Contains(t, r.Run("attention"), "3 failed runs")
}

func TestPausingTheSpaceEndsTheRun(t *testing.T) {
	t.Parallel()
	r := startResident(residentShell(t, "sqlite"), firstRun+lingers)
	r.send("hello")
	r.await("child.1")
	r.AsOwner().Run("space", "pause")
	Equal(t, r.ended(1).Outcome, api.RunStopped)
	r.awaitState(api.RunnerPaused)
	r.AsOwner().Run("space", "resume")
	Contains(t, r.await("input.2"), "| hello")

	r.AsOwner().Run("runner", "stop", "1")
	Must(t, r.cmd.Wait())
}

func TestARunWorksAsItsAgentAndNoMore(t *testing.T) {
	t.Parallel()
	sh := residentShell(t, "sqlite")
	r := startResident(sh.AsOwner(), `
		env >env
		git commit -q --allow-empty -m Work
		for denied in "webhook create https://example.invalid" "runner stop 1" "runner token shop" "member remove bot" "status --as other" "run --as other -- true"; do
			rota $denied >/dev/null 2>&1; printf '%s ' $? >>exits
		done
		rota done $ROTA_RUN_TASK Finished`, "--work")
	sh.Run("add", "Write the parser")
	run := r.ended(1)
	Equal(t, []any{run.Reason, run.Task, run.Outcome}, []any{api.RunJob, int64(1), api.RunOK})
	Contains(t, r.file("input.1"), "Write the parser")
	Equal(t, JSON[api.TaskOut](sh, "task", "get", "1").Task.Doer, "bot")
	Equal(t, r.file("exits"), "3 3 3 3 3 3 ")
	Contains(t, sh.Git("log", "-1", "--format=%an/%cn"), "bot", "/Test")
	Equal(t, strings.Contains(r.file("env"), sh.Home.Read("owner.token")) || strings.Contains(r.file("env"), "ROTA_DB"), false)
}

func TestRunRefusesWhatCouldNotWork(t *testing.T) {
	t.Parallel()
	sh := residentShell(t, "sqlite")
	for line, words := range map[string]string{
		"--as bot":                           "name a harness or a command",
		"--as bot --harness cloud":           "unknown harness",
		"--as bot lst":                       "did you mean list?",
		"--as bot -- no-such-program":        "no-such-program",
		"--as bot --max-runs 0 -- true":      "max_runs",
		"--as bot --max-cost 0 -- true":      "max_cost",
		"--as bot --every soon -- true":      "not a duration",
		"--as bot --webhook nowhere -- true": "--webhook",
		"--as bot --max-time 0 -- true":      "max_time",
	} {
		sh.Fails(2, strings.Fields("run "+line), words)
	}
	sh.Fails(3, []string{"run", "--", "true"}, "--as NAME")
	sh.Fails(1, strings.Fields("run --as bot --webhook 127.0.0.1:0 -- true"), "--webhook-allow")
}
