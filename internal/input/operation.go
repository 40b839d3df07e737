package input

import (
	"reflect"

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

// WaitOf points to a bound input's field `wait`, which makes any operation one
// that can block. It is nil if there is none.
func WaitOf(in any) *api.Duration {
	if field := reflect.ValueOf(in).Elem().FieldByName("Wait"); field.IsValid() {
		return field.Addr().Interface().(*api.Duration)
	}
	return nil
}

// RequestTooLarge refuses a request over the operation's limit.
func RequestTooLarge(op *api.Spec) error {
	return api.Errorf(api.TooLarge, "a request to %s can hold %d MiB at most", op.Name, op.MaxBytes()>>20).
		WithFix("Split it, or put long text in an attachment (`attachment.add`).").With("limit", op.MaxBytes())
}
