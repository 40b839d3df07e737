package httpapi

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"rota/api"
	"rota/internal/input"
)

type object = map[string]any

// OpenAPI describes every operation and transfer, in OpenAPI 3.1.
var OpenAPI = sync.OnceValue(func() []byte {
	outputs, paths := object{}, object{}
	asJSON := func(t reflect.Type) object {
		name := strings.NewReplacer("[rota/api.", "Of", "]", "", "ErrorOut", "Error").Replace(t.Name())
		outputs[name] = outputSchema(t)
		return object{"application/json": object{"schema": object{"$ref": "#/components/schemas/" + name}}}
	}
	refusal := object{"description": "A refusal.", "content": asJSON(reflect.TypeFor[api.ErrorOut]())}
	describe := func(op *api.Spec, answer object) object {
		responses := object{"200": object{"description": "The answer.", "content": answer}, "default": refusal}
		return object{"operationId": op.Name, "summary": op.Summary, "responses": responses}
	}
	for _, op := range api.Operations() {
		post := describe(op, asJSON(op.Out))
		item := object{"post": withBody(post, "application/json", object{"schema": inputSchema(op)})}
		if !op.Write {
			get := withQuery(describe(op, asJSON(op.Out)), op)
			item["get"], get["operationId"] = get, op.Name+".query"
		}
		paths["/v1/"+op.Name] = item
	}
	for op, file := range map[*api.Spec]string{api.SpaceExport: api.MediaExport, api.ServerBackup: api.MediaBackup} {
		paths["/v1/"+op.Name] = object{"get": withQuery(describe(op, object{file: object{}}), op)}
	}
	restore := withQuery(describe(api.SpaceRestore, asJSON(api.SpaceRestore.Out)), api.SpaceRestore)
	paths["/v1/"+api.SpaceRestore.Name] = object{"post": withBody(restore, api.MediaExport, object{})}

	doc, err := json.Marshal(object{
		"openapi":  "3.1.0",
		"info":     object{"title": "rota", "version": "1", "license": object{"name": "Apache-2.0", "identifier": "Apache-2.0"}},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"schemas":         outputs,
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
	}, json.Deterministic(true))
	if err != nil {
		panic(err) // the declarations are fixed, and a test builds this
	}
	return doc
})

func inputSchema(op *api.Spec) *jsonschema.Schema {
	in := input.Schema(slices.Concat(input.Envelope(op), input.Fields(op.In)), true)
	in.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	return in
}

func withBody(method object, mediaType string, media object) object {
	method["requestBody"] = object{"required": true, "content": object{mediaType: media}}
	return method
}

func withQuery(method object, op *api.Spec) object {
	in, parameters := inputSchema(op), []object{}
	for _, name := range in.PropertyOrder {
		parameters = append(parameters, object{"name": name, "in": "query", "required": slices.Contains(in.Required, name), "schema": in.Properties[name]})
	}
	method["parameters"] = parameters
	return method
}

func outputSchema(t reflect.Type) *jsonschema.Schema {
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[api.Duration](): {Type: "string"},
		reflect.TypeFor[api.OrNull]():   {Types: []string{"null", "string"}},
		reflect.TypeFor[time.Time]():    {Type: "string", Format: "date-time"},
		reflect.TypeFor[[]byte]():       {Type: "string", ContentEncoding: "base64"},
	}})
	if err != nil {
		panic(err)
	}
	allowNewFields(s)
	return s
}

// allowNewFields keeps generated clients working when an answer gains a field.
func allowNewFields(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	allowNewFields(s.Items)
	for _, p := range s.Properties {
		allowNewFields(p)
	}
}
