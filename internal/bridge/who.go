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
}

// Open finds the server, the space and the caller.
func Open(ctx context.Context, o Options) (*Bridge, error) {
	home, err := local.FindHome()
	if err != nil {
		return nil, err
	}
	signIn, err := home.SignIn(ctx, o.Start)
	if err != nil {
		return nil, err
	}
	b := &Bridge{Client: &client.Client{Transport: home.Transport(o.Start), Patience: patience}}
	if signIn.URL != "" {
		b.Client.Transport = client.HTTP(signIn.URL, http.DefaultClient)
	}
	if dir, err := os.Getwd(); err == nil {
		b.Checkout = checkout.Find(dir)
	}
	b.Client.Space = cmp.Or(o.Space, os.Getenv("ROTA_SPACE"), b.Checkout.Space())
	b.Client.Credentials, b.AtTerminal = identify(o, signIn.Token)
	return b, nil
}

// identify decides who is calling. An unknown caller is never the signed-in person.
func identify(o Options, signedIn string) (creds api.Credentials, atTerminal bool) {
	token, name := strings.TrimSpace(os.Getenv("ROTA_TOKEN")), cmp.Or(o.As, os.Getenv("ROTA_AS"))
	switch {
	case o.Administer:
		return api.Credentials{Token: cmp.Or(signedIn, token)}, false
	case token != "" || name != "" || signedIn == "":
		return api.Credentials{Token: cmp.Or(token, signedIn), As: name}, false
	case o.Terminal && !InHarness():
		return api.Credentials{Token: signedIn}, true
	}
	return api.Credentials{Token: signedIn, As: api.AsUnnamed}, false
}

// InHarness reports whether an agent client has left its mark on the environment.
func InHarness() bool {
	marks := []string{
		"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI",
		"CURSOR_AGENT", "OPENCODE", "AI_AGENT",
	}
	return slices.ContainsFunc(marks, func(name string) bool { return os.Getenv(name) != "" })
}
