package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "rota/internal/rotatest"
	"rota/internal/trial/report"
)

// exampleTrial copies the example into a shell's folder, with some of its manifest replaced.
func exampleTrial(t *testing.T, replacements ...string) (sh *Shell, manifest string) {
	sh = NewShell(t, "sqlite")
	Must(t, os.CopyFS(sh.Dir, os.DirFS("../examples/correction")))
	manifest = strings.NewReplacer(replacements...).Replace(trialFile(sh, "trial.toml"))
	sh.Write("trial.toml", manifest)
	return sh, manifest
}

func trialFile(sh *Shell, name string) string {
	content, _ := os.ReadFile(filepath.Join(sh.Dir, name))
	return string(content)
}

func trialRecord(sh *Shell, run string) (r report.Record) {
	Must(sh, json.Unmarshal([]byte(trialFile(sh, "t.trial/runs/"+run+"/record.json")), &r))
	return r
}

func trialMeasure(c report.Comparison, name string) report.Measure {
	return c.Measures[slices.IndexFunc(c.Measures, func(m report.Measure) bool { return m.Name == name })]
}

func TestTheExampleTrialFindsThePlantedDifference(t *testing.T) {
	t.Parallel()
	sh, manifest := exampleTrial(t)
	r := JSON[report.Report](sh, "trial", "run", "trial.toml")
	Equal(t, r.Manifest, fmt.Sprintf("%x", sha256.Sum256([]byte(manifest))))
	main, controls := r.Comparisons[0], r.Comparisons[1]
	accepted := main.Measures[0]
	Equal(t, []any{main.Pairs, main.Differs, main.Verdict, *accepted.Baseline, *accepted.Arm}, []any{10, []string{"delivery"}, report.Higher, 0.0, 0.8})
	Equal(t, []any{controls.Group, *controls.Measures[0].Baseline, *controls.Measures[0].Arm}, []any{report.Controls, 1.0, 1.0})
	Equal(t, []any{*trialMeasure(main, "advice_adopted").Arm, *trialMeasure(main, "interventions").Arm, trialMeasure(main, "cost").Verdict}, []any{1.0, 0.0, report.Missing})
	Equal(t, r.Arms[0].Endings, map[string]int{"finished": 12})
	Contains(t, trialFile(sh, "correction.trial/report.html"), r.Manifest, "proves nothing about models", "<svg")
	Contains(t, trialFile(sh, "correction.trial/runs/api+1+queued/posts.jsonl"), "Use port 9010")

	r = JSON[report.Report](sh, "trial", "run", "trial.toml", "--held-out")
	Equal(t, []any{r.Runs, r.Comparisons[1].Group, r.Comparisons[1].Verdict}, []any{26, report.HeldOut, report.Inconclusive})
}

func TestATrialFindsNothingBetweenIdenticalArms(t *testing.T) {
	t.Parallel()
	sh, _ := exampleTrial(t, `delivery = "queued"`, `delivery = "mid_run"`, "control = true", "held_out = true")
	main := JSON[report.Report](sh, "trial", "run", "trial.toml", "--db", Postgres(t)).Comparisons[0]
	Equal(t, []any{main.Pairs, len(main.Differs), main.Verdict, *main.Measures[0].Arm}, []any{10, 0, report.NoneFound, 0.8})
	for _, m := range main.Measures {
		// Times are noise, in which any test finds a difference now and then.
		if m.Unit != report.Seconds && m.Found() {
			t.Errorf("found a difference in %s", m.Name)
		}
	}
}

// smallTrial has the arms pair and solo, and one case. Its agents and grader are scripts in the shell's folder.
func smallTrial(t *testing.T, timeout, agent, grader string) *Shell {
	sh := NewShell(t, "sqlite")
	sh.Write("fixture/shared", "start\n")
	sh.Write("agent.sh", agent)
	sh.Write("grade.sh", grader)
	sh.Write("trial.toml", `name = "t"
seed = 1
timeout = "`+timeout+`"
budget = { tokens = 1000 }
playbook = { version = "1" }
grader = { command = ["sh", "./grade.sh"], members = true }
settings = { review_policy = "self_attested" }
agents = [{ name = "one", command = ["sh", "./agent.sh"] }, { name = "two", command = ["sh", "./agent.sh"] }]
arms = [{ name = "pair" }, { name = "solo", agents = ["one"] }]
cases = [{ name = "c", fixture = "fixture", tasks = [{ title = "A", assignee = "one" }, { title = "B", assignee = "two" }] }]
`)
	return sh
}

const (
	finishesItsJob = `[ -z "$ROTA_RUN_TASK" ] || rota done $ROTA_RUN_TASK "Did it"`
	acceptsAll     = `echo '{"accepted": true}'`
)

func TestTheGraderSeesEachMemberAndTheMergeButNotTheArm(t *testing.T) {
	t.Parallel()
	sh := smallTrial(t, "2m", `echo $ROTA_AS >shared; touch by-$ROTA_AS; `+finishesItsJob, `
		{ pwd; env | grep -v ^PATH; ls -A; cat; } >>"$HOME/seen"
		echo "{\"accepted\": $([ -e by-one ] && echo true || echo false), \"counts\": {\"files\": $(ls | wc -l)}}"`)
	Contains(t, sh.Run("trial", "run", "trial.toml"), "Inconclusive", "Grader: files")
	pair, solo := trialRecord(sh, "c+1+pair"), trialRecord(sh, "c+1+solo")
	Equal(t, []any{pair.MergeConflicts, *pair.MemberGrades["one"].Accepted, *pair.MemberGrades["two"].Accepted}, []any{1, true, false})
	Equal(t, []any{solo.Ending, solo.MergeConflicts, len(solo.Results), solo.Space != pair.Space}, []any{report.Finished, 0, 2, true})
	seen := trialFile(sh, "../seen")
	Contains(t, seen, `"scope":"merged"`, "Did it")
	for _, hint := range []string{"pair", "solo", ".git\n", "ROTA_TOKEN"} {
		Equal(t, strings.Contains(seen, hint), false)
	}
	Equal(t, trialFile(sh, "fixture/shared"), "start\n")
}

func TestATeamSharesOneBudgetAndOneTimeout(t *testing.T) {
	t.Parallel()
	sh := smallTrial(t, "2m", `
		spend() { echo '{"rota_usage": {"output_tokens": 600}}'; }
		if [ $ROTA_AS = two ]; then spend; touch ../up; exec sleep 600; fi
		if [ -d ../two ]; then until [ -e ../up ]; do sleep 0.02; done; rota send --to two Hello; spend; exec sleep 600; fi
		`+finishesItsJob, acceptsAll)
	sh.Run("trial", "run", "trial.toml")
	pair := trialRecord(sh, "c+1+pair")
	Equal(t, []any{pair.Ending, pair.TimeUntilChecked.String(), pair.Runs.Tokens, pair.UndeliveredMail > 0}, []any{report.OverBudget, "2m", new(int64(1200)), true})
	Equal(t, trialRecord(sh, "c+1+solo").UndeliveredMail, 0)

	sh = smallTrial(t, "1s", "sleep 600", acceptsAll)
	sh.Run("trial", "run", "trial.toml")
	Equal(t, trialRecord(sh, "c+1+solo").Ending, report.TimedOut)

	sh = smallTrial(t, "2m", `[ -z "$ROTA_RUN_TASK" ] || rota task defer $ROTA_RUN_TASK --reason Later`, acceptsAll)
	sh.Run("trial", "run", "trial.toml")
	Equal(t, trialRecord(sh, "c+1+pair").Ending, report.Stalled)
}

func TestAnInterruptedTrialResumesUnlessItsInputsChanged(t *testing.T) {
	t.Parallel()
	sh := smallTrial(t, "2m", `
		if [ -e "$HOME/graded" ] && [ ! -e "$HOME/hung" ]; then echo yes >"$HOME/hung"; exec sleep 600; fi
		`+finishesItsJob, `
		[ -e "$HOME/mended" ] || { echo no key >&2; exit 1; }
		[ $ROTA_TRIAL_SCOPE = member ] || touch "$HOME/graded"; `+acceptsAll)
	line := []string{"trial", "run", "trial.toml"}
	sh.Fails(2, line, "the grader gave no grade", "no key")
	records, _ := filepath.Glob(filepath.Join(sh.Dir, "t.trial/runs/*/record.json"))
	Equal(t, len(records), 1)
	first := filepath.Base(filepath.Dir(records[0]))
	space := trialRecord(sh, first).Space

	sh.Write("../mended", "")
	cmd := sh.Command(line...)
	cmd.Env = append(slices.Clone(cmd.Env), "TMPDIR="+t.TempDir())
	Must(t, cmd.Start())
	Eventually(t, "the second run hangs", func() bool { return trialFile(sh, "../hung") != "" })
	sh.Fails(1, line, "a trial is running")
	Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	Contains(t, sh.Run("trial", "report", "t.trial"), "Incomplete: 1 of 2")

	for _, name := range []string{"trial.toml", "grade.sh", "fixture/shared"} {
		was := trialFile(sh, name)
		sh.Write(name, was+"\n# changed\n")
		sh.Fails(2, line, "has changed")
		sh.Write(name, was)
	}
	Equal(t, JSON[report.Report](sh, line...).Runs, 2)
	Equal(t, trialRecord(sh, first).Space, space)
}

func TestATrialStopsBeforeItRecordsNonsense(t *testing.T) {
	t.Parallel()
	sh := smallTrial(t, "15s", "exit 9", acceptsAll)
	line := []string{"trial", "run", "trial.toml"}
	sh.Fails(1, line, "failed, so nothing was recorded")
	sh.Fails(1, append(line, "--out", "fixture"), "not a trial's")
	sh.Write("trial.toml", strings.Replace(trialFile(sh, "trial.toml"), `title = "B"`, `title = "B", after = ["nothing"]`, 1))
	sh.Fails(1, line, "the case c", "TASK_AFTER_INVALID")
}
