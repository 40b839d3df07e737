package local

import (
	"context"
	"net/url"
	"os"
	"slices"
)

// SignIn is where commands go, and the signed-in person's token there.
type SignIn struct {
	URL   string // empty for the local server
	Token string // empty if nobody is signed in there
}

// SignIn finds the server that commands call: ROTA_URL, or the local one, which
// it starts if that is what it takes to have an owner.
func (h Home) SignIn(ctx context.Context, start Start) (SignIn, error) {
	if address := os.Getenv("ROTA_URL"); address != "" {
		if h.serves(ctx, address) {
			return SignIn{address, h.Read(OwnerTokenFile)}, nil
		}
		return SignIn{URL: address}, nil
	}
	token := h.Read(OwnerTokenFile)
	if token == "" && start == StartIfNeeded {
		if err := h.EnsureServer(ctx); err != nil {
			return SignIn{}, err
		}
		token = h.Read(OwnerTokenFile)
	}
	return SignIn{Token: token}, nil
}

// serves reports whether address is the running local server's. The owner's
// token must go nowhere else.
func (h Home) serves(ctx context.Context, address string) bool {
	record, running := h.Running(ctx)
	own, ownErr := url.Parse(record.URL)
	asked, err := url.Parse(address)
	return running && err == nil && ownErr == nil && asked.Port() == own.Port() &&
		slices.Contains([]string{own.Hostname(), "localhost"}, asked.Hostname())
}
