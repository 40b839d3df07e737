package bridge

import (
	"cmp"
	"context"

	"rota/api"
)

// shellBudget in tokens is less than any harness shows of a command's output.
// Mail that a harness cut off would count as delivered.
const shellBudget = 3000

func init() {
	before(api.InboxRead, func(_ context.Context, _ *Bridge, in *api.InboxReadIn) error {
		in.Route, in.Budget = cmp.Or(in.Route, api.RouteCLI), cmp.Or(in.Budget, shellBudget)
		return nil
	})
}
