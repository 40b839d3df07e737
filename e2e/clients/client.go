package clients

import (
	"slices"

	"rota/e2e/model"
)

// Client is one maker's agent client, and the tool calls that its model would make.
type Client interface {
	// Name is the client's program, and rota's name for it.
	Name() string

	// Shell runs a command.
	Shell(command string) model.Call
	// Write creates a file, given by its absolute path, with the client's own editing tool.
	Write(path, content string) model.Call
	// Failing is a well-formed call that fails, and not of the shell.
	Failing() model.Call
	// Rota calls one of rota's MCP tools.
	Rota(tool string, args map[string]any) model.Call
	// Delegate is the steps in which a parent starts a subagent and waits for it.
	Delegate(prompt string) []model.Step
	// Report is the step with which a subagent ends.
	Report(text string) model.Step

	// install writes what the client's first-run questions would, and returns the environment
	// that points it at the model, with a made-up key and no telemetry.
	install(m *Machine, modelURL string) (env []string)
	// headless is the arguments of one run with every tool approved.
	headless(prompt string) []string
}

// All returns the three clients.
func All() []Client { return []Client{Claude{}, Codex{}, Gemini{}} }

// Agent is a client installed on a machine, with a scripted model of its own.
// Its commands have the client's environment.
type Agent struct {
	Client
	*Machine
	Model *model.Server
}

// Install makes a client ready to run in Dir. It replaces the client's settings, so it comes before `rota setup`.
func (m *Machine) Install(c Client) *Agent {
	m.t.Helper()
	server := model.Start(m.t)
	return &Agent{Client: c, Machine: m.With(c.install(m, server.URL)...), Model: server}
}

// Headless returns the command line of one run, with extra arguments at its end.
func (a *Agent) Headless(prompt string, extra ...string) []string {
	return slices.Concat([]string{a.Name()}, a.headless(prompt), extra)
}

// Work runs the client through steps until its turn ends, and returns the model's requests so far.
func (a *Agent) Work(steps ...model.Step) []model.Request {
	a.t.Helper()
	a.Model.Script(steps...)
	line := a.Headless("Begin.")
	a.Run(line[0], line[1:]...)
	if a.t.Failed() {
		a.t.FailNow()
	}
	return a.Model.Requests()
}
