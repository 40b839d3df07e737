// Package demo shows rota at work: a throwaway server and scripted agents.
package demo

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync/atomic"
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
	// ShowPages, if set, is called as the person once the script has ended. The
	// server then stays, with a team at work, until the context ends.
	ShowPages func(*client.Client) error
}

// clock runs at the real pace, but can be behind, which gives the shop a past.
type clock struct{ behind atomic.Int64 }

func (c *clock) now() time.Time { return time.Now().Add(-time.Duration(c.behind.Load())) }

func (c *clock) before(d time.Duration) { c.behind.Store(int64(d)) }

// Run plays the demo in a temporary folder, which it removes.
func Run(ctx context.Context, o Options) error {
	dir, err := os.MkdirTemp("", "rota-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	slog.SetLogLoggerLevel(slog.LevelError)
	home, s := local.Home(dir), &stage{Options: o, ctx: ctx, space: spaceName, tokens: map[string]string{}}
	s.clock.before(22 * time.Hour)
	srv, err := server.Start(ctx, server.Config{Home: home, Listen: "127.0.0.1:0", DB: "sqlite", Clock: s.clock.now})
	if err != nil {
		return err
	}
	defer srv.Close()

	s.url = srv.URL
	owner := s.actor("", "", home.Read(local.OwnerTokenFile))
	s.person = s.actor("you", "", call(owner, api.PersonCreate, api.IdentityIn{Handle: "you"}).Token)
	if s.play(); o.ShowPages == nil {
		return s.err
	}
	shop := s.openShop()
	if s.scene("The pages show a larger team, a day into its work"); s.err != nil {
		return s.err
	}
	if err := o.ShowPages(shop.you.Client); err != nil {
		return err
	}
	s.print("Approve the gate, confirm a result or write to an agent. Ctrl-C ends the demo and leaves nothing behind.")
	shop.keepWorking()
	return s.err
}

// stage runs the script. After the first failure every step does nothing.
type stage struct {
	Options
	ctx    context.Context
	url    string
	clock  clock
	space  string // that of new actors
	tokens map[string]string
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
	c.Space = s.space
	return &actor{c, s, name, colour}
}

// agent admits a scripted agent that the person answers for.
func (s *stage) agent(person *actor, name, colour string, role api.Role) *actor {
	if s.tokens[name] == "" {
		s.tokens[name] = call(person, api.AgentCreate, api.IdentityIn{Handle: name}).Token
	}
	call(person, api.MemberAdd, api.MemberAddIn{Handle: name, Role: role})
	return s.actor(name, colour, s.tokens[name])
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
	if _, s.err = fmt.Fprintln(s.Out, text); s.err == nil && !rest(s.ctx, s.Pause) {
		s.err = s.ctx.Err()
	}
}

func (s *stage) paint(code, text string) string {
	if !s.Colour || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
