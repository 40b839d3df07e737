package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/local"
	"rota/internal/rotatest"
	"rota/internal/server"
)

const space = "survey"

// site is a space with a history, on a server of its own.
type site struct {
	rotatest.History
	home, db string
	url      string
	server   *exec.Cmd
	tour     *rotatest.Tour // the latest
}

func (s *site) token() string { return local.Home(s.home).Read(local.OwnerTokenFile) }

// fill lives the space's history in this process, on a clock that ends now. A
// space that was kept lives only its last week again, if that is long ago.
func (s *site) fill() {
	mark, live, span := filepath.Join(s.home, "lived"), s.Live, s.Span()
	if lived, err := os.Stat(mark); err == nil && time.Since(lived.ModTime()) < rotatest.Lately {
		return
	}
	kept := s.token() != ""
	if kept {
		live, span = s.LiveLately, rotatest.Lately
	}
	check(os.MkdirAll(s.home, 0o700))
	var now atomic.Int64
	now.Store(time.Now().Add(-span).UnixNano())
	past := must(server.Start(ctx, server.Config{
		Home: local.Home(s.home), DB: s.db, Listen: "127.0.0.1:0",
		Clock: func() time.Time { return time.Unix(0, now.Add(int64(time.Microsecond))) },
	}))
	defer past.Close()
	if !kept {
		owner := &client.Client{Credentials: api.Credentials{Token: s.token()}, Transport: past.Dispatcher.Do}
		must(client.Call(ctx, owner, api.SpaceCreate, api.SpaceCreateIn{Name: space}))
	}
	check(live(past.Dispatcher.Do, s.token(), space, func(d time.Duration) { now.Add(int64(d)) }))
	check(os.WriteFile(mark, []byte(time.Now().String()), 0o600))
}

// command runs the built binary outside any repository, with none of this process's environment.
func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(scratch, "rota"), args...)
	cmd.Dir, cmd.Env = scratch, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "ROTA_HOME=" + s.home}
	return cmd
}

func (s *site) start() {
	if s.url == "" {
		s.url = "http://127.0.0.1:" + must(rotatest.FreePort())
	}
	var log bytes.Buffer
	s.server = s.command("serve", "--db", s.db, "--listen", s.url[len("http://"):], "--rate-limit", "0", "--webhook-allow", "127.0.0.1/32")
	s.server.Stderr = &log
	check(s.server.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if _, serving := local.Home(s.home).Record(); serving {
			if response, err := http.Get(s.url + "/healthz"); err == nil {
				_ = response.Body.Close()
				return
			}
		}
		if time.Now().After(deadline) {
			s.stop()
			check(fmt.Errorf("the server did not start: %s", &log))
		}
	}
}

func (s *site) stop() {
	_ = s.server.Process.Signal(os.Interrupt) // it may have ended already
	_ = s.server.Wait()
}
