// Package demo shows rota at work: a throwaway server and three scripted agents.
package demo

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/local"
	"rota/internal/server"
)

const spaceName = "demo"

// Options say how to present the demo.
type Options struct {
	Out    io.Writer
	Pause  time.Duration // between steps
	Colour bool
}

// Run plays the demo in a temporary folder, which it removes.
func Run(ctx context.Context, o Options) error {
	dir, err := os.MkdirTemp("", "rota-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	slog.SetLogLoggerLevel(slog.LevelError)
	home := local.Home(dir)
	srv, err := server.Start(ctx, server.Config{Home: home, Listen: "127.0.0.1:0", DB: "sqlite"})
	if err != nil {
		return err
	}
	defer srv.Close()

	s := &stage{Options: o, ctx: ctx, url: srv.URL}
	s.person = s.actor("you", "", home.Read(local.OwnerTokenFile))
	s.play()
	return s.err
}

// stage runs the script. After the first failure every step does nothing.
type stage struct {
	Options
	ctx    context.Context
	url    string
	person *actor
	err    error
}

type actor struct {
	*client.Client
	stage        *stage
	name, colour string
}

func (s *stage) actor(name, colour, token string) *actor {
	c := client.New(s.url, token)
	c.Space = spaceName
	return &actor{c, s, name, colour}
}

// agent creates a scripted agent that the person answers for.
func (s *stage) agent(name, colour string, role api.Role) *actor {
	token := call(s.person, api.AgentCreate, api.IdentityIn{Handle: name}).Token
	call(s.person, api.MemberAdd, api.MemberAddIn{Handle: name, Role: role})
	return s.actor(name, colour, token)
}

func call[In, Out any](a *actor, op api.Op[In, Out], in In) (out Out) {
	if s := a.stage; s.err == nil {
		out, s.err = client.Call(s.ctx, a.Client, op, in)
	}
	return out
}

// refused makes a call that the script expects rota to refuse, and tells how it did.
func refused[In, Out any](a *actor, op api.Op[In, Out], in In, code api.Code) {
	s := a.stage
	if s.err != nil {
		return
	}
	if _, err := client.Call(s.ctx, a.Client, op, in); api.CodeOf(err) == code {
		s.line("rota", "31", "%v", err)
	} else {
		s.err = fmt.Errorf("the demo expected %s from %s: %w", code, op.Name, err)
	}
}

func (a *actor) says(format string, args ...any) { a.stage.line(a.name, a.colour, format, args...) }

func (s *stage) line(who, colour, format string, args ...any) {
	s.print("  " + s.paint(colour, fmt.Sprintf("%-9s", who)) + fmt.Sprintf(format, args...))
}

func (s *stage) scene(title string) { s.print("\n" + s.paint("1", title)) }

func (s *stage) print(text string) {
	if s.err != nil {
		return
	}
	if _, s.err = fmt.Fprintln(s.Out, text); s.err == nil {
		select {
		case <-time.After(s.Pause):
		case <-s.ctx.Done():
			s.err = s.ctx.Err()
		}
	}
}

func (s *stage) paint(code, text string) string {
	if !s.Colour || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
