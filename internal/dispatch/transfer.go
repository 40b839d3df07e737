package dispatch

import (
	"context"

	"rota/api"
	"rota/internal/core"
	"rota/internal/input"
	"rota/internal/store"
)

// Transfer runs one of api.Transfers. Once the caller is authorized and the
// input checked, view runs on that same consistent view of the store. Then
// work, if there is any, runs outside any transaction.
func (d *Dispatcher) Transfer(ctx context.Context, op *api.Spec, req api.Request, values input.Values,
	view func(c *core.Call, in any) error, work func() error,
) error {
	c := &call{Dispatcher: d, op: op}
	c.unreadable = input.TakeEnvelope(op, values, input.Typed, &req)
	c.in, c.invalid = input.Bind(op, values, input.Typed)
	if c.req = req; !op.InSpace() {
		c.req.Space = ""
	}
	err := c.admit(ctx)
	if err == nil {
		err = d.store.Read(ctx, c.space, func(tx *store.Tx) error {
			rc, err := c.authorize(tx)
			switch {
			case err != nil:
				return err
			case c.invalid != nil:
				return c.invalid
			}
			return view(rc, c.in)
		})
	}
	if err == nil && work != nil {
		err = work()
	}
	if err != nil {
		return asRefusal(op, err)
	}
	return nil
}
