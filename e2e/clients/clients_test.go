package clients_test

import (
	"net"
	"os"
	"strings"
	"testing"

	"rota/e2e/clients"
	"rota/e2e/model"
)

func TestMain(m *testing.M) { os.Exit(clients.Main(m)) }

func TestOnlyLoopbackIsInReach(t *testing.T) {
	clients.Require(t)
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if up, loopback := i.Flags&net.FlagUp != 0, i.Flags&net.FlagLoopback != 0; up != loopback {
			t.Errorf("interface %s has flags %s", i.Name, i.Flags)
		}
	}
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "PATH=") && !strings.HasPrefix(variable, "ROTA_TEST_") {
			name, _, _ := strings.Cut(variable, "=")
			t.Errorf("%s came in from outside", name)
		}
	}
}

func TestClientsFollowTheScriptAndReportItsUsage(t *testing.T) {
	for _, client := range clients.All() {
		t.Run(client.Name(), func(t *testing.T) {
			agent := clients.NewMachine(t).Install(client)
			agent.Model.Script(
				model.Use(agent.Write(agent.Path("note"), "written\n")).Costing(model.Usage{Input: 70000, Output: 1}),
				model.Use(agent.Shell("tr a-z A-Z < note")).Costing(model.Usage{Input: 700, Output: 1}),
				model.Say("finished").Costing(model.Usage{Input: 7, Output: 1}))
			line := agent.Headless("Begin.")
			out := agent.Run(line[0], line[1:]...)
			if got := agent.Model.Await(3).Latest(); !strings.Contains(got, "WRITTEN") {
				t.Errorf("the shell's output did not reach the model:\n%s", got)
			}
			if !strings.Contains(out, "70707") {
				t.Errorf("the client did not report 70707 input tokens:\n%s", out)
			}
		})
	}
}
