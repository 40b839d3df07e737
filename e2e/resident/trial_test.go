package resident_test

import (
	"fmt"
	"strings"
	"testing"

	"rota/e2e/model"
	. "rota/internal/rotatest"
	"rota/internal/trial/report"
)

func TestATrialOfARealClient(t *testing.T) {
	eachClient(t, func(t *testing.T, r resident) {
		r.WriteFile("fixture/README", "A fixture.\n")
		r.WriteFile("playbook.md", "Follow the playbook.\n")
		r.WriteFile("trial.toml", fmt.Sprintf(`name = "real"
seed = 1
timeout = "2m"
budget = { tokens = 100_000 }
playbook = { version = "1", file = "playbook.md" }
grader = { command = ["sh", "-c", '''grep -q Painted && echo '{"accepted": true}' '''] }
settings = { review_policy = "self_attested" }
agents = [{ name = "bot", harness = %q, args = ["%s"] }]
arms = [{ name = "a" }, { name = "b" }]
cases = [{ name = "c", fixture = "fixture", tasks = [{ title = "Paint it" }] }]
`, r.Name(), strings.Join(permissions(r.Name()), `", "`)))
		for range 2 {
			r.Model.Script(model.Use(r.Rota("done", map[string]any{"task": 1, "result": "Painted."})), model.Say("Finished."))
		}
		got := ask[report.Report](r, "trial", "run", "trial.toml")
		Equal(t, []any{got.Commands, got.Arms[0].Endings, got.Arms[1].Endings}, []any{false, map[string]int{"finished": 1}, map[string]int{"finished": 1}})
		Contains(t, r.Model.Await(1).Text(), "Follow the playbook.", "Paint it")
		for _, m := range got.Comparisons[0].Measures {
			switch m.Name {
			case "tokens":
				Equal(t, m.Pairs, []report.Pair{{Case: "c", Baseline: 2100, Arm: 2100}})
			case "cost":
				Equal(t, m.Verdict == report.Missing, r.Name() != "claude")
			}
		}
	})
}
