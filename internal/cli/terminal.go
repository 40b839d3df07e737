package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"rota/api"
	"rota/internal/bridge"
)

// reserved reports whether a call is an act that only people may do.
func reserved(call bridge.Call) bool {
	if in, depends := call.In.(interface{ PeopleOnly() bool }); depends {
		return in.PeopleOnly()
	}
	return call.Op.Write && (call.Op.Who == api.People || call.Op.Who == api.ServerOwner)
}

// confirm has the person type a word, since a terminal alone could be an agent's.
func (a *app) confirm(act string) error {
	refusal := api.Errorf(api.HumanOnly, "it was not confirmed, so nothing was done").WithFix("Type yes, in full, when asked. A script gives a person's token in ROTA_TOKEN.")
	keyboard := a.stdin
	if !isTerminal(keyboard) {
		tty, err := os.Open("/dev/tty")
		if err != nil {
			return refusal
		}
		defer func() { _ = tty.Close() }()
		keyboard = tty
	}
	_, _ = fmt.Fprintf(a.stderr, "Only a person may do this (%s). Type yes to go on: ", act)
	answer, err := bufio.NewReader(keyboard).ReadString('\n')
	if err != nil {
		_, _ = fmt.Fprintln(a.stderr) // Ctrl-D left the cursor on the prompt
	}
	if !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		return refusal
	}
	return nil
}

// showProgress counts the seconds of a slow call on a terminal, until stop.
func (a *app) showProgress(op *api.Spec) (stop func()) {
	if !isTerminal(a.stderr) || bridge.InHarness() {
		return func() {}
	}
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for seconds := 1; ; seconds++ {
			select {
			case <-time.After(time.Second):
				_, _ = fmt.Fprintf(a.stderr, "\r%s: %ds ", op.Name, seconds)
			case <-done:
				if seconds > 1 {
					_, _ = io.WriteString(a.stderr, "\r\x1b[K")
				}
				return
			}
		}
	})
	return func() { close(done); running.Wait() }
}
