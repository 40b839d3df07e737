package input

import (
	"rota/api"
	"rota/internal/suggest"
)

// Operation finds an operation by name, and suggests the nearest for a wrong one.
func Operation(name string) (*api.Spec, error) {
	if op := api.Find(name); op != nil {
		return op, nil
	}
	var names []string
	for _, op := range api.Operations() {
		names = append(names, op.Name)
	}
	err := api.Errorf(api.NotFound, "there is no operation %.80q", name).WithFix("The reference and /openapi.json list them all, and so does help.")
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return nil, err.WithFix("Did you mean `%s`?", nearest).With("nearest", nearest)
	}
	return nil, err
}

// RequestTooLarge refuses a request over the operation's limit.
func RequestTooLarge(op *api.Spec) error {
	return api.Errorf(api.TooLarge, "a request to %s can hold %d MiB at most", op.Name, op.MaxBytes()>>20).
		WithFix("Split it, or put long text in an attachment (`attachment.add`).").With("limit", op.MaxBytes())
}
