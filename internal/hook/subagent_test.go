package hook

import (
	"testing"

	"rota/internal/harness"
)

func TestOwnActsAreToldFromOtherTools(t *testing.T) {
	for command, want := range map[string]bool{
		"rota next": true, "cd x && A=b ~/bin/rota --as me --json done 3 ok": true, "echo $(rota inbox)": true,
		"rota task confirm 3": true, "rota call task.done": true,
		"rota status": false, "rota task get 3": false, "grep 'rota next' README": false, "rota": false, "rota --as": false, "rota add next": false,
	} {
		if got := isOwnAct(harness.Tool{Command: command}); got != want {
			t.Errorf("%q: %t", command, got)
		}
	}
	for tool, want := range map[string]bool{"check": true, "inbox": true, "task.reject": true, "send": false, "task.get": false, "": false} {
		if got := isOwnAct(harness.Tool{Rota: tool}); got != want {
			t.Errorf("tool %q: %t", tool, got)
		}
	}
}
