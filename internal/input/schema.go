package input

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"rota/api"
)

// Schema describes an object with these fields. With bounds it also gives
// their limits, which cost a model tokens and tell it little.
func Schema(fields []Field, bounds bool) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, f := range fields {
		p := valueSchema(f, bounds)
		if f.List {
			if p = (&jsonschema.Schema{Type: "array", Items: p}); bounds {
				p.MaxItems = new(int(f.MaxItems))
			}
		}
		p.Description = f.Doc
		s.Properties[f.Name] = p
		s.PropertyOrder = append(s.PropertyOrder, f.Name)
		if f.Required {
			s.Required = append(s.Required, f.Name)
		}
	}
	return s
}

func valueSchema(f Field, bounds bool) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: string(f.Kind)}
	for _, option := range f.Enum {
		s.Enum = append(s.Enum, option)
	}
	switch {
	case f.Kind == Object:
		return Schema(Fields(f.Type), bounds)
	case f.Kind == Duration:
		s.Type = "string"
	case f.Kind == Bytes:
		s.Type, s.ContentEncoding = "string", "base64"
	case !bounds:
	case f.Type == reflect.TypeFor[api.TaskRef]():
		s.Type, s.Types = "", []string{"integer", "string"}
	case f.Kind == Integer || f.Kind == Number:
		s.Minimum, s.Maximum = new(float64(f.Min)), new(float64(f.Max))
	case f.Kind == String && f.Enum == nil:
		s.MaxLength = new(int(max(f.Max, f.MaxBytes)))
	}
	return s
}
