package webhook

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/access"
	"rota/internal/core/forge"
	"rota/internal/core/space"
	"rota/internal/httpapi"
	"rota/internal/service"
	"rota/internal/store"
)

// IntakePath is followed by a space's name.
const IntakePath = "/forge/"

// maxPayload is the most that GitHub sends.
const maxPayload = 25 << 20

// Intake takes forges' events, at a route with the wildcard {space}. They are
// no operation, since their caller is a signature and not a token.
type Intake struct{ Store *store.Store }

func (in Intake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	outcome, err := in.take(r)
	if err != nil {
		if api.CodeOf(err) == "" {
			failed(r.Context(), err)
			err = api.Errorf(api.Unavailable, "the event could not be stored").WithFix("Redeliver it from the forge.")
		}
		httpapi.Refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, map[string]string{"outcome": outcome})
}

func (in Intake) take(r *http.Request) (outcome string, err error) {
	tooLarge := api.Errorf(api.TooLarge, "the payload is over %d MiB", maxPayload>>20).WithFix("Report the push with `push.report`.")
	if r.ContentLength > maxPayload {
		return "", tooLarge
	}
	id, secret, err := in.secretOf(r.Context(), r.PathValue("space"))
	switch {
	case err != nil:
		return "", err
	case secret == "":
		return "", notSigned()
	}
	body, err := httpapi.ReadBody(r, maxPayload)
	switch {
	case err != nil:
		return "", err
	case len(body) > maxPayload:
		return "", tooLarge
	}
	body, signed := signedPayload(secret, r.Header, body)
	if !signed {
		return "", notSigned()
	}
	event, err := readEvent(r.Header, body)
	if err != nil {
		return "", err
	}
	err = in.Store.Write(r.Context(), id, func(tx *store.Tx) (err error) {
		service.Sweep(tx)
		c := &core.Call{Tx: tx, Info: core.LoadSpace(tx)}
		if forge.Secret(c) != secret {
			return notSigned() // it ended meanwhile
		}
		if c.Info.Archived() {
			return access.Archived(c.Info)
		}
		outcome, err = service.TakeForgeEvent(c, event)
		return err
	})
	return outcome, err
}

func (in Intake) secretOf(ctx context.Context, name string) (id int64, secret string, err error) {
	if core.CheckName("space", name) != nil {
		return 0, "", notSigned()
	}
	err = in.Store.Read(ctx, store.ServerWide, func(tx *store.Tx) error {
		var found bool
		if id, found = space.ID(tx, name); found {
			secret = forge.Secret(&core.Call{Tx: tx.In(id)})
		}
		return nil
	})
	return id, secret, err
}

// notSigned is the same whether or not the space exists.
func notSigned() error {
	return api.Errorf(api.Unauthenticated, "the delivery is not signed with this space's forge secret").
		WithFix("Give the forge the address and the secret from `forge.connect`.")
}
