package manifest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
	"rota/internal/trial/manifest"
)

const sample = `name = "sample"
seed = 0
repeats = 2
timeout = "1m"
budget = { tokens = 1000 }
playbook = { version = "1" }
grader = { command = ["sh", "./grade.sh"] }
settings = { upkeep = false }

[[agents]]
name = "one"
command = ["true"]
[[agents]]
name = "two"
command = ["true"]

[[arms]]
name = "team"
[[arms]]
name = "queued"
settings = { delivery = "queued", confirmations = 1 }
[[arms]]
name = "solo"
agents = ["one"]
settings = { review_policy = "self_attested" }

[[cases]]
name = "open"
fixture = "fixture"
tasks = [{ title = "Do it", assignee = "one" }]
[[cases]]
name = "secret"
fixture = "fixture"
held_out = true
tasks = [{ title = "Do that" }]
`

func load(t *testing.T, text string) (*manifest.Manifest, error) {
	dir := t.TempDir()
	Must(t, os.Mkdir(filepath.Join(dir, "fixture"), 0o700))
	Must(t, os.WriteFile(filepath.Join(dir, "grade.sh"), nil, 0o600))
	Must(t, os.WriteFile(filepath.Join(dir, "trial.toml"), []byte(text), 0o600))
	return manifest.Load(filepath.Join(dir, "trial.toml"))
}

func mustLoad(t *testing.T, text string) *manifest.Manifest {
	m, err := load(t, text)
	Must(t, err)
	return m
}

func TestAFaultIsNamed(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`seed = 0`, `sead = 0`, `did you mean "seed"?`},
		{`seed = 0`, ``, `seed is required`},
		{`seed = 0`, `seed = `, `line 2`},
		{`"1m"`, `60`, `timeout must be a duration`},
		{`tokens = 1000`, `tokens = inf`, `not finite`},
		{`"queued", conf`, `"queue", conf`, `arms[1].settings.delivery cannot be "queue"`},
		{`name = "two"`, `name = "one"`, `agents has one twice`},
		{`name = "open"`, `name = "../open"`, `the name of cases[0]`},
		{`agents = ["one"]`, `agents = ["onr"]`, `did you mean one?`},
		{`agents = ["one"]`, `agents = []`, `arms[2].agents is empty`},
		{`assignee = "one"`, `assignee = "three"`, `cases[0].tasks[0].assignee`},
		{`command = ["true"]`, `command = ["true"]` + "\n" + `harness = "codex"`, `agents[0] needs either`},
		{`command = ["true"]`, `command = ["no-such-program"]`, `no-such-program cannot be run`},
		{`fixture = "fixture"`, `fixture = "grade.sh"`, `is not a folder`},
		{`version = "1"`, `version = "1", file = "lost.md"`, `lost.md cannot be read`},
		{`held_out = true`, `env = ["BARE"]`, `not NAME=value`},
	} {
		_, err := load(t, strings.Replace(sample, c.from, c.to, 1))
		Contains(t, IsRefusal(t, err, api.Invalid).Message, "trial.toml: ", c.want)
	}
}

func TestAFileFromWindowsReadsTheSame(t *testing.T) {
	clean, saved := mustLoad(t, sample), mustLoad(t, "\ufeff\r\n"+strings.ReplaceAll(strings.TrimSpace(sample), "\n", "\r\n"))
	Equal(t, saved.Cases, clean.Cases)
	Equal(t, saved.Order(true), clean.Order(true))
}

func TestTheSeedFixesTheOrder(t *testing.T) {
	m := mustLoad(t, sample)
	all := m.Order(true)
	Equal(t, len(all), 12)
	Equal(t, m.Order(true), all)
	for pair := range slices.Chunk(all, 3) {
		Equal(t, []any{pair[1].Case, pair[2].Case, pair[1].Repeat, pair[2].Repeat}, []any{pair[0].Case, pair[0].Case, pair[0].Repeat, pair[0].Repeat})
	}
	Equal(t, m.Order(false), slices.DeleteFunc(slices.Clone(all), func(s manifest.Slot) bool { return s.Case == "secret" }))

	firsts := map[string]bool{}
	for m.Seed = range 30 {
		firsts[m.Order(false)[0].Arm] = true
	}
	Equal(t, len(firsts), 3)
}

func TestArmsDifferOnlyInWhatTakesEffect(t *testing.T) {
	m := mustLoad(t, sample)
	Equal(t, m.Differences(m.Arms[0], m.Arms[1]), []string{"delivery"})
	Equal(t, m.Differences(m.Arms[0], m.Arms[2]), []string{"agents", "review_policy"})
	Equal(t, *m.SettingsOf(m.Arms[2]).Upkeep, false)
}

func TestDigestsCoverFixturesAndScripts(t *testing.T) {
	m := mustLoad(t, sample)
	for name, file := range map[string]string{"fixture": "fixture/new", "./grade.sh": "grade.sh"} {
		before, err := m.Digests(m.Cases...)
		Must(t, err)
		Must(t, os.WriteFile(m.Path(file), []byte("changed"), 0o600))
		after, err := m.Digests(m.Cases...)
		Must(t, err)
		Equal(t, after[name] == before[name], false)
	}
}
