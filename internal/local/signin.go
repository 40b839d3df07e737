package local

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"rota/internal/checkout"
)

// SignIn is where commands go, and the signed-in person's token there.
type SignIn struct {
	URL   string // empty for the local server
	Token string // empty if nobody is signed in there
}

// SignIn is SignInFrom the working directory.
func (h Home) SignIn(ctx context.Context, start Start) (SignIn, error) {
	return h.SignInFrom(ctx, workingCheckout(), start)
}

// SignInFrom finds the server that commands in a checkout call: ROTA_URL, the one
// that its repository joined, the one last logged in to, or else the local one.
func (h Home) SignInFrom(ctx context.Context, c checkout.Checkout, start Start) (SignIn, error) {
	if address := os.Getenv("ROTA_URL"); address != "" {
		return h.signInAt(ctx, c, address), nil
	}
	logins, err := h.logins()
	if l, found := logins.current(c); found || err != nil {
		return SignIn{l.URL, l.Token}, err
	}
	return h.LocalSignIn(ctx, start)
}

// LocalSignIn is the local server's owner. It starts the server if that is what
// it takes to have one.
func (h Home) LocalSignIn(ctx context.Context, start Start) (SignIn, error) {
	token := h.Read(OwnerTokenFile)
	if token == "" && start == StartIfNeeded {
		if err := h.EnsureServer(ctx); err != nil {
			return SignIn{}, err
		}
		token = h.Read(OwnerTokenFile)
	}
	return SignIn{Token: token}, nil
}

// SignInAt finds who is signed in at an address. A token goes only to the
// server that it came from.
func (h Home) SignInAt(ctx context.Context, address string) SignIn {
	return h.signInAt(ctx, workingCheckout(), address)
}

func (h Home) signInAt(ctx context.Context, c checkout.Checkout, address string) SignIn {
	logins, _ := h.logins()
	if l, found := logins.at(c, address); found {
		return SignIn{address, l.Token}
	}
	if h.Serves(ctx, address) {
		return SignIn{address, h.Read(OwnerTokenFile)}
	}
	return SignIn{URL: address}
}

// Serves reports whether address is the running local server's.
func (h Home) Serves(ctx context.Context, address string) bool {
	record, running := h.Running(ctx)
	own, ownErr := url.Parse(record.URL)
	asked, err := url.Parse(address)
	return running && err == nil && ownErr == nil && asked.Port() == own.Port() &&
		slices.Contains([]string{own.Hostname(), "localhost"}, asked.Hostname())
}

// HTTP reaches a sign-in's server for what is not a call of an operation.
func (h Home) HTTP(s SignIn) (base string, hc *http.Client) {
	if s.URL != "" {
		return s.URL, http.DefaultClient
	}
	return "http://localhost", &http.Client{Transport: &http.Transport{
		ExpectContinueTimeout: time.Second,
		DialContext:           func(ctx context.Context, _, _ string) (net.Conn, error) { return h.connect(ctx, StartIfNeeded, false) },
	}}
}
