package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/suggest"
)

func (m *Manifest) fillDefaults() {
	m.Repeats, m.Primary = cmp.Or(m.Repeats, 1), cmp.Or(m.Primary, "accepted")
	m.Budget.CostUSD = cmp.Or(m.Budget.CostUSD, api.DefaultRunnerTerms().MaxCost)
	m.Grader.Timeout = cmp.Or(m.Grader.Timeout, api.Duration(10*time.Minute))
	for i := range m.Agents {
		a := &m.Agents[i]
		a.Role, a.Work = cmp.Or(a.Role, api.Writer), cmp.Or(a.Work, new(true))
	}
	for i := range m.Arms {
		arm := &m.Arms[i]
		if arm.Playbook = cmp.Or(arm.Playbook, &m.Playbook); arm.Agents == nil {
			arm.Agents = m.agentNames()
		}
	}
}

func (m *Manifest) agentNames() []string {
	return names(m.Agents, func(a Agent) string { return a.Name })
}

func names[T any](items []T, name func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = name(item)
	}
	return all
}

// check returns the first fault that no single field shows.
func (m *Manifest) check() error {
	faults := []error{
		core.CheckName("name", m.Name),
		distinct("agents", m.agentNames()),
		distinct("arms", names(m.Arms, func(a Arm) string { return a.Name })),
		distinct("cases", names(m.Cases, func(c Case) string { return c.Name })),
	}
	if len(m.Arms) < 2 {
		faults = append(faults, invalid("a trial needs two arms to compare"))
	}
	for i, a := range m.Agents {
		path := fmt.Sprintf("agents[%d]", i)
		faults = append(faults, identity.CheckHandle(path+".name", a.Name), variables(path, a.Env))
		if (a.Harness == "") == (len(a.Command) == 0) || a.Harness == "" && (len(a.Args) > 0 || a.Resume) {
			faults = append(faults, invalid("%s needs either a harness, which can have args and resume, or a command", path))
		}
	}
	for i, arm := range m.Arms {
		path := fmt.Sprintf("arms[%d].agents", i)
		if faults = append(faults, distinct(path, arm.Agents)); len(arm.Agents) == 0 {
			faults = append(faults, invalid("%s is empty", path))
		}
		for _, name := range arm.Agents {
			faults = append(faults, m.knows(path, name))
		}
	}
	for i, c := range m.Cases {
		faults = append(faults, variables(fmt.Sprintf("cases[%d]", i), c.Env))
		for j, task := range c.Tasks {
			if task.Assignee != "" {
				faults = append(faults, m.knows(fmt.Sprintf("cases[%d].tasks[%d].assignee", i, j), task.Assignee))
			}
		}
	}
	return cmp.Or(faults...)
}

func distinct(path string, all []string) error {
	seen := map[string]bool{}
	for i, name := range all {
		if seen[name] {
			return invalid("%s has %s twice", path, name)
		}
		if err := core.CheckName(fmt.Sprintf("the name of %s[%d]", path, i), name); err != nil {
			return err
		}
		seen[name] = true
	}
	return nil
}

func (m *Manifest) knows(path, agent string) error {
	if slices.Contains(m.agentNames(), agent) {
		return nil
	}
	err := invalid("%s names %.70q, which is not among the agents", path, agent)
	if nearest := suggest.Nearest(agent, m.agentNames()); nearest != "" {
		err.Message += "; did you mean " + nearest + "?"
	}
	return err
}

func variables(path string, env []string) error {
	for _, entry := range env {
		if strings.Index(entry, "=") < 1 {
			return invalid("%s.env has %.40q, which is not NAME=value", path, entry)
		}
	}
	return nil
}

func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
