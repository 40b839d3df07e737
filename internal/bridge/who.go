package bridge

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/checkout"
	"rota/internal/harness"
	"rota/internal/local"
)

// patience rides out a server's restart without leaving a person staring.
const patience = 5 * time.Second

// Options are what a command was told, besides its environment.
type Options struct {
	As, Space string
	Terminal  bool
	// Administer acts as the signed-in person whoever calls, for the commands that
	// look after the local installation.
	Administer bool
	Start      local.Start
	// Dir stands in for the working directory.
	Dir string
	// Session is the harness session of a hook or an MCP server. Any other command
	// finds its own, and uses it only if rota already knows it.
	Session harness.Session
	Use     api.SessionUse
}

// Locate finds the checkout and the name of the space, which may be empty. It calls nobody.
func (o Options) Locate() (c checkout.Checkout, space string) {
	if o.Dir == "" {
		o.Dir, _ = os.Getwd() // in a deleted folder there is no checkout
	}
	if o.Dir != "" {
		c = checkout.Find(o.Dir)
	}
	return c, cmp.Or(o.Space, os.Getenv("ROTA_SPACE"), c.Space())
}

// Workplace describes a folder of the caller's to the server.
func (b *Bridge) Workplace(dir string) api.Workplace {
	host, _ := os.Hostname() // it is only shown
	c := checkout.Find(dir)
	return api.Workplace{Host: host, Dir: dir, Branch: c.Branch(), Bound: c.Space() == b.Client.Space}
}

// Open finds the server, the space and the caller.
func Open(ctx context.Context, o Options) (*Bridge, error) {
	home, err := local.FindHome()
	if err != nil {
		return nil, err
	}
	here, space := o.Locate()
	signIn, err := home.SignInFrom(ctx, here, o.Start)
	if err != nil {
		return nil, err
	}
	b := &Bridge{Client: &client.Client{Transport: home.Transport(o.Start), Patience: patience}, URL: signIn.URL}
	if signIn.URL != "" {
		b.Client.Transport = client.HTTP(signIn.URL, http.DefaultClient)
	}
	b.Checkout, b.Client.Space = here, space
	b.Client.Credentials, b.AtTerminal = identify(o, signIn.Token)
	b.Client.Machine = local.Machine()
	return b, nil
}

// identify decides who is calling. An unknown caller is never the signed-in person.
func identify(o Options, signedIn string) (creds api.Credentials, atTerminal bool) {
	token, name := strings.TrimSpace(os.Getenv("ROTA_TOKEN")), cmp.Or(o.As, os.Getenv("ROTA_AS"))
	if o.Administer {
		return api.Credentials{Token: cmp.Or(signedIn, token)}, false
	}
	creds = api.Credentials{Token: cmp.Or(token, signedIn), As: name}
	if o.Session.Harness == nil {
		o.Session, _ = harness.Enclosing(os.Getenv)
	}
	if o.Session.Harness != nil {
		ref := o.Session.Ref(local.Machine(), o.Use)
		if ref.ID+ref.Process != "" {
			creds.Session = ref.String()
		} else {
			token = "" // the session cannot be told, so a person's token must not stand in for it
		}
	}
	switch {
	case token != "" || name != "" || creds.Token == "":
	case o.Terminal && !InHarness():
		atTerminal = true
	default:
		creds.As = api.AsUnnamed
	}
	return creds, atTerminal
}

// HarnessMarks are the variables by which agent clients show in their children's environment.
func HarnessMarks() []string {
	return []string{
		"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI",
		"CURSOR_AGENT", "OPENCODE", "AI_AGENT",
	}
}

// InHarness reports whether an agent client has left its mark on the environment.
func InHarness() bool {
	return slices.ContainsFunc(HarnessMarks(), func(name string) bool { return os.Getenv(name) != "" })
}
