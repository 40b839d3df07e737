package input

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rota/api"
	"rota/internal/suggest"
)

// Mode says how forgiving Bind is.
type Mode int

const (
	// Strict takes each value only in its own JSON type.
	Strict Mode = iota
	// Typed also takes what can be typed as a flag or a query: "12" or "#12" for
	// a number, "true" for a boolean, and JSON or a single value for a list.
	Typed
	// Sloppy also takes an empty optional value as absent, as models send them.
	Sloppy
)

// Values is a decoded JSON object.
type Values = map[string]any

// Parse decodes a JSON object. No bytes at all are an empty one.
func Parse(data []byte) (Values, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return Values{}, nil
	}
	if len(data) > api.SmallRequest {
		decodingLarge.Lock()
		defer decodingLarge.Unlock()
		if err := CheckValues(data, MaxValues); err != nil {
			return nil, err
		}
	}
	var parsed any
	if err := json.Unmarshal(data, &parsed); err != nil {
		return nil, notJSON(data, err)
	}
	values, ok := parsed.(Values)
	if !ok {
		return nil, api.Errorf(api.Invalid, "the input must be a JSON object, not %s", show(parsed)).
			WithFix(`Send an object such as {"task": 12}.`)
	}
	return values, nil
}

// MaxValues bounds a request's values, since two bytes of JSON can become forty
// or more. For that reason too, large requests are decoded one at a time.
const MaxValues = 1_000_000

var decodingLarge sync.Mutex

// CheckValues refuses JSON that holds more than so many values.
func CheckValues(data []byte, most int) error {
	if len(data) < most || !readsOn(data, most) {
		return nil
	}
	return api.Errorf(api.TooLarge, "the input holds more than %d values", most).WithFix("Split it into several calls.").With("limit", most)
}

// readsOn is false at the data's end, and at a fault, which the decoder explains later.
func readsOn(data []byte, tokens int) bool {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range tokens {
		if _, err := dec.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// ParseArguments is Parse for a tool call, where null stands for no arguments.
func ParseArguments(data []byte) (Values, error) {
	if string(data) == "null" {
		return Values{}, nil
	}
	return Parse(data)
}

func notJSON(data []byte, err error) error {
	where := ""
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		where, err = fmt.Sprint(" on line ", 1+bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))), syntax.Err
	}
	return api.Errorf(api.Invalid, "the input is not valid JSON%s: %v", where, err).WithFix("Give well-formed JSON in UTF-8.")
}

// TakeEnvelope moves `space` and `idempotency_key` from values into req.
func TakeEnvelope(op *api.Spec, values Values, mode Mode, req *api.Request) error {
	for _, f := range Envelope(op) {
		into := &req.IdempotencyKey
		if f.Name == "space" {
			into = &req.Space
		}
		value, given := values[f.Name]
		delete(values, f.Name)
		if !given || value == nil || value == "" {
			value = *into
		}
		f.Required = false
		if err := (binder{mode}).one(f, value, reflect.ValueOf(into).Elem(), f.Name); err != nil {
			return err
		}
	}
	return nil
}

// Bind checks values and returns a pointer to the operation's input.
func Bind(op *api.Spec, values Values, mode Mode) (any, error) {
	in := reflect.New(op.In)
	return in.Interface(), binder{mode}.object(values, in.Elem(), "")
}

type binder struct{ mode Mode }

func (b binder) object(values Values, into reflect.Value, prefix string) error {
	fields := Fields(into.Type())
	if err := refuseUnknown(values, fields, prefix); err != nil {
		return err
	}
	for _, f := range fields {
		value, given := values[f.Name]
		if !given || b.absent(f, value) {
			if f.Required {
				return invalid(prefix+f.Name, "is required").WithFix("Give %s: %s.", f.Name, f.Doc)
			}
			continue
		}
		target := into.FieldByIndex(f.index)
		if target.Kind() == reflect.Pointer {
			target.Set(reflect.New(f.Type))
			target = target.Elem()
		}
		bind := b.one
		if f.List {
			bind = b.list
		}
		if err := bind(f, value, target, prefix+f.Name); err != nil {
			return err
		}
	}
	return nil
}

// absent reports whether a value stands for no value. Outside Sloppy a null
// number does not: it is what a script sends when its lookup failed.
func (b binder) absent(f Field, value any) bool {
	if b.mode != Sloppy {
		return value == nil && (f.Kind != Integer || f.List)
	}
	list, isList := value.([]any)
	return value == nil || value == "" || isList && len(list) == 0 ||
		value == 0.0 && f.Kind == Integer && f.Min > 0 && !f.Required
}

func refuseUnknown(values Values, fields []Field, prefix string) error {
	known := 0
	for _, f := range fields {
		if _, ok := values[f.Name]; ok {
			known++
		}
	}
	if known == len(values) {
		return nil
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(k string) bool { return slices.Contains(names, k) })[0]
	err := api.Errorf(api.Invalid, "unknown field %.80q", prefix+unknown).With("field", prefix+unknown)
	if nearest := suggest.Nearest(unknown, names); nearest != "" {
		err.Message += fmt.Sprintf("; did you mean %q?", nearest)
		return err.WithFix("Use %q.", nearest).With("nearest", nearest)
	}
	if len(names) == 0 {
		return err.WithFix("Leave it out: this operation takes no fields of its own.")
	}
	return err.WithFix("The fields are: %s.", strings.Join(names, ", "))
}

func (b binder) list(f Field, value any, into reflect.Value, path string) error {
	items, ok := value.([]any)
	if !ok && b.mode != Strict {
		switch typed := value.(type) {
		case string:
			items = expand(f, typed)
		case []string:
			items = expand(f, typed...)
		default:
			items = []any{value}
		}
		ok = true
	} else if !ok && f.OrOne {
		items, ok = []any{value}, true
	}
	switch {
	case !ok:
		return invalid(path, "must be a list, not %s", show(value)).WithFix("Put the value in [ ].")
	case f.Required && len(items) == 0:
		return invalid(path, "is empty").WithFix("Give %s: %s.", f.Name, f.Doc)
	case int64(len(items)) > f.MaxItems:
		return tooLarge(path, len(items), f.MaxItems, "items")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	f.Required = true // no item may be blank
	for i, item := range items {
		if err := b.one(f, item, into.Index(i), fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

// expand opens lists that were typed as JSON in a string, or, for numbers, fixed
// words and tags, as "1,2,3". The strings of a real list are never opened.
func expand(f Field, typed ...string) (all []any) {
	for _, text := range typed {
		var inner []any
		switch {
		case strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &inner) == nil:
			all = append(all, inner...)
		case f.Kind == Integer || f.Enum != nil || f.Name == "tags" || f.Type == reflect.TypeFor[api.TaskRef]():
			for part := range strings.SplitSeq(text, ",") {
				all = append(all, strings.TrimSpace(part))
			}
		default:
			all = append(all, text)
		}
	}
	return all
}

// OneOrMany is the value of a flag or query parameter that can be repeated.
func OneOrMany(given []string) any {
	if len(given) == 1 {
		return given[0]
	}
	return given
}
