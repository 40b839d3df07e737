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

// OpenAPI describes every operation, in OpenAPI 3.1.
var OpenAPI = sync.OnceValue(func() []byte {
	outputs := object{"Error": outputSchema(reflect.TypeFor[api.ErrorOut]())}
	paths := object{}
	for _, op := range api.Operations() {
		name := strings.NewReplacer("[rota/api.", "Of", "]", "").Replace(op.Out.Name())
		outputs[name] = outputSchema(op.Out)
		paths["/v1/"+op.Name] = pathItem(op, name)
	}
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

func pathItem(op *api.Spec, output string) object {
	content := func(schema any) object { return object{"application/json": object{"schema": schema}} }
	response := func(description, schema string) object {
		return object{"description": description, "content": content(object{"$ref": "#/components/schemas/" + schema})}
	}
	responses := object{"200": response("The answer.", output), "default": response("A refusal.", "Error")}
	in := input.Schema(slices.Concat(input.Envelope(op), input.Fields(op.In)), true)
	in.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	item := object{"post": object{
		"operationId": op.Name, "summary": op.Summary, "responses": responses,
		"requestBody": object{"required": true, "content": content(in)},
	}}
	if !op.Write {
		var parameters []object
		for _, name := range in.PropertyOrder {
			parameters = append(parameters, object{"name": name, "in": "query", "required": slices.Contains(in.Required, name), "schema": in.Properties[name]})
		}
		item["get"] = object{"operationId": op.Name + ".query", "summary": op.Summary, "responses": responses, "parameters": parameters}
	}
	return item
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
