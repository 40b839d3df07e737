//go:build unix

package e2e

import (
	"net/http"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

// node is a `rota serve` in the foreground, which keeps its address across kills.
type node struct {
	shell   *Shell
	address string
	command []string
	cmd     *exec.Cmd
	log     strings.Builder // to be read once it has ended
}

func startNode(s *Shell, db string, args ...string) *node {
	s.Helper()
	return startNodeUnder(nil, s, db, args...)
}

// startNodeUnder puts the start of a command line before the node's own.
func startNodeUnder(under []string, s *Shell, db string, args ...string) *node {
	s.Helper()
	port, err := FreePort()
	Must(s, err)
	n := &node{shell: s, address: "127.0.0.1:" + port}
	n.command = slices.Concat(under, []string{Binary(s), "serve", "--db", db, "--listen", n.address, "--rate-limit", "0"}, args)
	n.start()
	s.Cleanup(n.kill)
	return n
}

func (n *node) url() string { return "http://" + n.address }

func (n *node) start() {
	n.shell.Helper()
	n.cmd = n.shell.Program(n.command[0], n.command[1:]...)
	n.cmd.Stderr = &n.log
	Must(n.shell, n.cmd.Start())
	Eventually(n.shell, "the node answers", func() bool { return n.status("/healthz") == http.StatusOK })
}

func (n *node) status(path string) int {
	response, err := http.Get(n.url() + path)
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func (n *node) signal(sig syscall.Signal) {
	if n.cmd.ProcessState == nil {
		_ = n.cmd.Process.Signal(sig)
		_ = n.cmd.Wait()
	}
}

func (n *node) kill() { n.signal(syscall.SIGKILL) }

// patient returns a client of some nodes that outlasts any fault of a test.
func patient(token string, nodes ...*node) *client.Client {
	var urls []string
	for _, n := range nodes {
		urls = append(urls, n.url())
	}
	return &client.Client{
		Credentials: api.Credentials{Token: token}, Space: SpaceName, Patience: 2 * time.Minute,
		Transport: client.HTTP(strings.Join(urls, ","), &http.Client{Transport: &http.Transport{}}),
	}
}

func must[In, Out any](t testing.TB, c *client.Client, op api.Op[In, Out], in In) Out {
	t.Helper()
	out, err := client.Call(t.Context(), c, op, in)
	Must(t, err)
	return out
}

// founded creates the space on a new node, and returns its owner.
func founded(n *node) *client.Client {
	owner := patient(n.shell.Home.Read(local.OwnerTokenFile), n)
	must(n.shell, owner, api.SpaceCreate, api.SpaceCreateIn{Name: SpaceName})
	must(n.shell, owner, api.SpaceSet, api.Settings{Upkeep: new(false)})
	return owner
}

func admitted(t testing.TB, owner *client.Client, handle string) (token string) {
	t.Helper()
	token = must(t, owner, api.AgentCreate, api.IdentityIn{Handle: handle}).Token
	must(t, owner, api.MemberAdd, api.MemberAddIn{Handle: handle})
	return token
}

// peakMegabytes stops the node and returns the most memory that it ever held.
func (n *node) peakMegabytes() int64 {
	n.signal(syscall.SIGTERM)
	peak := n.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10 // it counts bytes
	}
	return peak
}
