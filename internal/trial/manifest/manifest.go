// Package manifest reads the file that fixes a trial before any run.
package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"rota/api"
	"rota/internal/input"
)

// Manifest is a whole trial.
type Manifest struct {
	Name     string       `json:"name" is:"required,max=64" doc:"lower-case letters, digits and . _ -"`
	Seed     int          `json:"seed" is:"required" doc:"a number that decides the order of the runs"`
	Repeats  int          `json:"repeats,omitzero" is:"min=1,max=1000" doc:"runs of each case in each arm"`
	Primary  string       `json:"primary,omitzero" is:"max=64" doc:"the measure that decides the trial"`
	Timeout  api.Duration `json:"timeout" is:"required,min=1s,max=24h" doc:"the time that one team has for one case, such as 30m"`
	Patience api.Duration `json:"patience,omitzero" doc:"how long a team with open tasks may be idle"`
	Batch    api.Duration `json:"batch,omitzero" is:"max=24h" doc:"how long mail that is not direct waits for a run"`
	Budget   Budget       `json:"budget" is:"required" doc:"a table with tokens, and optionally cost_usd"`
	Playbook Playbook     `json:"playbook" is:"required" doc:"a table with version and file"`
	Grader   Grader       `json:"grader" is:"required" doc:"a table with command"`
	Settings api.Settings `json:"settings,omitzero" doc:"the space's settings in every arm"`
	Agents   []Agent      `json:"agents" is:"required,max=64" doc:"one [[agents]] table for each"`
	Arms     []Arm        `json:"arms" is:"required,max=16" doc:"one [[arms]] table for each; the first is the baseline"`
	Cases    []Case       `json:"cases" is:"required,max=10000" doc:"one [[cases]] table for each"`

	dir    string
	source []byte
}

// Budget is what one team may consume in one run, all its members together.
type Budget struct {
	Tokens  int64   `json:"tokens" is:"required" doc:"the most tokens for one team in one case"`
	CostUSD float64 `json:"cost_usd,omitzero" is:"max=1000000" doc:"the most US dollars"`
}

// Playbook is the instructions that every agent gets with each run.
type Playbook struct {
	Version string `json:"version" is:"required,max=64" doc:"a name for these instructions, in quotes"`
	File    string `json:"file,omitzero" is:"max=4096" doc:"their text"`
}

// Grader judges an artifact.
type Grader struct {
	Command []string     `json:"command" is:"required,each=65536" doc:"the program and its arguments, as a list"`
	Members bool         `json:"members,omitzero" doc:"also grade each member's work"`
	Timeout api.Duration `json:"timeout,omitzero" is:"min=1s" doc:"the time for one grade"`
}

// Agent is one member that arms can use.
type Agent struct {
	Name    string   `json:"name" is:"required,max=64" doc:"its handle"`
	Role    api.Role `json:"role,omitzero" is:"enum=writer|coordinator" doc:"its role"`
	Harness string   `json:"harness,omitzero" is:"enum=claude|codex|gemini" doc:"the client"`
	Args    []string `json:"args,omitzero" is:"each=65536" doc:"more arguments for the client"`
	Command []string `json:"command,omitzero" is:"each=65536" doc:"a program and its arguments, in place of a client"`
	Prompt  string   `json:"prompt,omitzero" is:"bytes=65536" doc:"its own instructions"`
	Work    *bool    `json:"work,omitzero" doc:"false: it runs only for mail"`
	Resume  bool     `json:"resume,omitzero" doc:"its runs in one case share a conversation"`
	Env     []string `json:"env,omitzero" doc:"NAME=value"`
}

// Arm is one way of working.
type Arm struct {
	Name     string       `json:"name" is:"required,max=64" doc:"lower-case letters, digits and . _ -"`
	Agents   []string     `json:"agents,omitzero" is:"each=64" doc:"its members"`
	Playbook *Playbook    `json:"playbook,omitzero" doc:"in place of the trial's"`
	Settings api.Settings `json:"settings,omitzero" doc:"the space's settings"`
}

// Case is one problem that every arm gets.
type Case struct {
	Name    string          `json:"name" is:"required,max=64" doc:"lower-case letters, digits and . _ -"`
	Fixture string          `json:"fixture" is:"required,max=4096" doc:"the folder that each team gets a copy of"`
	Tasks   []api.PlanEntry `json:"tasks" is:"required" doc:"entries as task.plan takes them"`
	Env     []string        `json:"env,omitzero" doc:"NAME=value, for the agents and the grader"`
	Control bool            `json:"control,omitzero" doc:"it has nothing to find"`
	HeldOut bool            `json:"held_out,omitzero" doc:"it runs only when asked for"`
}

// Load reads and checks a manifest, and the files that it names.
func Load(path string) (*Manifest, error) {
	m, err := Parse(path)
	if err == nil {
		err = m.checkFiles()
	}
	return m, Within(path, err)
}

// Parse is Load without a look at other files.
func Parse(path string) (*Manifest, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, invalid("%v", errors.Unwrap(err))
	}
	values, err := decode(source)
	if err != nil {
		return nil, err
	}
	bound, err := input.Bind(&api.Spec{In: reflect.TypeFor[Manifest]()}, values, input.Strict)
	if err != nil {
		return nil, err
	}
	m := bound.(*Manifest)
	if m.dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	m.source = source
	m.fillDefaults()
	return m, m.check()
}

// decode gives TOML the shape of JSON, so that it is checked as any other input is.
func decode(source []byte) (input.Values, error) {
	text, err := input.Text(source)
	if err != nil {
		return nil, err
	}
	document := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		reason := strings.TrimPrefix(err.Error(), "toml: ")
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			return nil, invalid("line %d, column %d is not TOML: %s", line, column, reason)
		}
		return nil, invalid("it is not TOML: %s", reason)
	}
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, invalid("a number is not finite")
	}
	return input.Parse(encoded)
}

func invalid(format string, args ...any) *api.Error {
	return api.Errorf(api.Invalid, format, args...).WithFix("Correct the manifest; docs/trials.md describes it.")
}

// Within starts a refusal with the file or the part of a trial that it is about.
func Within(what string, err error) error {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		refusal.Message = what + ": " + refusal.Message
	}
	return err
}

// Source is the file as it was read.
func (m *Manifest) Source() []byte { return m.source }

// SHA256 is the digest of the file, as sha256sum prints it.
func (m *Manifest) SHA256() string {
	sum := sha256.Sum256(m.source)
	return hex.EncodeToString(sum[:])
}
