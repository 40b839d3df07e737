package harness

import (
	"os"
	"slices"

	"rota/api"
)

// Session is what a process can tell about the harness session that started it.
type Session struct {
	Harness Harness
	// ID is the client's own. Gemini CLI gives it only to hooks.
	ID string
	// Process names the client's process on this machine, or is empty if that is out of sight.
	Process string
	// Daemon: the process outlives its terminals, so its being alive says nothing about the session.
	Daemon bool
	// Headless: the client runs one prompt and exits, which a hook that waits would prevent. Only OfHook sets it.
	Headless bool
}

// OfHook returns the session of a hook that h started for event.
func OfHook(h Harness, event Event, getenv func(string) string) Session {
	_, client := nearest([]Harness{h}, getenv, os.Getppid(), inspect)
	session := sessionIn(h, client)
	session.ID, session.Headless = event.SessionID, h.headless(client, getenv)
	return session
}

// Enclosing returns the session whose shell or MCP client started this process. If one client runs
// inside another, it is the inner one. Without any sign of a harness, it reports false.
func Enclosing(getenv func(string) string) (Session, bool) {
	return enclosing(getenv, os.Getppid(), inspect)
}

// OfMCPServer is Enclosing for a stdio MCP server. Codex tells one nothing through its environment,
// and names the session in each call instead: see WithCall.
func OfMCPServer(getenv func(string) string) (Session, bool) {
	if session, ok := Enclosing(getenv); ok {
		if session.Process != "" && session.Harness == (Claude{}) {
			session.ID = "" // it goes stale when the user clears or switches the conversation
		}
		return session, true
	}
	if parent, err := inspect(os.Getppid()); err == nil && (Codex{}).runs(parent, getenv) {
		return sessionIn(Codex{}, parent), true
	}
	return Session{}, false
}

// WithCall adds what the _meta of an MCP call says about the session.
func (s Session) WithCall(meta map[string]any) Session {
	id, _ := meta["sessionId"].(string)
	if _, isCodex := meta["threadId"]; isCodex && id != "" {
		s.Harness, s.ID = Codex{}, id
	}
	return s
}

// Ref names the session to the server. machine is this machine's id.
func (s Session) Ref(machine string, use api.SessionUse) api.SessionRef {
	ref := api.SessionRef{Harness: s.Harness.Name(), ID: s.ID, Machine: machine, Use: use}
	if !s.Daemon {
		ref.Process = s.Process
	}
	return ref
}

// Alive reports whether the client's process still runs, as far as can be seen.
func (s Session) Alive() bool {
	if s.Process == "" {
		return true
	}
	p, err := inspect(pidOf(s.Process))
	return err == nil && p.key() == s.Process
}

func enclosing(getenv func(string) string, parent int, inspect func(int) (process, error)) (Session, bool) {
	// Variables are inherited, so several clients may have left theirs.
	signs := slices.DeleteFunc(All(), func(h Harness) bool {
		_, inside := h.session(getenv)
		return !inside
	})
	if len(signs) == 0 {
		return Session{}, false
	}
	h, client := nearest(signs, getenv, parent, inspect)
	if h == nil {
		h = signs[0]
		if len(signs) > 1 {
			return Session{Harness: h}, true // with nothing to match, it will be refused rather than guessed
		}
	}
	session := sessionIn(h, client)
	session.ID, _ = h.session(getenv)
	return session, true
}

// nearest walks up from pid to the first process that is one of the candidates.
func nearest(candidates []Harness, getenv func(string) string, pid int, inspect func(int) (process, error)) (Harness, process) {
	for pid > 0 {
		p, err := inspect(pid)
		if err != nil {
			break
		}
		for _, h := range candidates {
			if h.runs(p, getenv) {
				return h, p
			}
		}
		pid = p.parent
	}
	return nil, process{}
}

func sessionIn(h Harness, p process) Session {
	if p.pid == 0 {
		return Session{Harness: h}
	}
	return Session{Harness: h, Process: p.key(), Daemon: h == Codex{} && slices.Contains(p.args, "app-server")}
}
