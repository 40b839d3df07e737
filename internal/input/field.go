// Package input turns what a caller sent into an operation's typed input, and
// describes that input for schemas, flags and the reference.
package input

import (
	"reflect"
	"strconv"
	"strings"
	"sync"

	"rota/api"
)

// Kind is the shape of a value on the wire.
type Kind string

// The kinds of value.
const (
	String   Kind = "string"
	Integer  Kind = "integer"
	Number   Kind = "number"
	Boolean  Kind = "boolean"
	Duration Kind = "duration"
	Bytes    Kind = "base64"
	Object   Kind = "object"
)

// Field is one field of an input, read from its struct tags.
type Field struct {
	Name, Doc string
	Kind      Kind
	List      bool
	OrOne     bool // a list that also takes its one item bare
	Required  bool
	LongText  bool // the CLI can read it from a file
	Enum      []string
	Min, Max  int64 // of a number or a duration; Max is also a string's characters
	MaxBytes  int64 // replaces Max for a string
	MaxItems  int64
	Type      reflect.Type // of one value, behind any list or pointer
	index     []int
}

var fieldCache sync.Map

// Fields lists the fields of an input type, those of embedded structs too.
func Fields(t reflect.Type) []Field {
	if known, ok := fieldCache.Load(t); ok {
		return known.([]Field)
	}
	var fields []Field
	for _, sf := range reflect.VisibleFields(t) {
		if sf.IsExported() && !sf.Anonymous {
			fields = append(fields, describe(sf))
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// Envelope lists the fields that an operation takes besides its own.
func Envelope(op *api.Spec) (fields []Field) {
	if op.InSpace() {
		fields = append(fields, Field{Name: "space", Kind: String, Required: true, Max: 64, Doc: "the space's name, unless the Rota-Space header gives it"})
	}
	if op.Write {
		fields = append(fields, Field{Name: "idempotency_key", Kind: String, Max: 200, Doc: "repeating a call with the same key returns its first answer"})
	}
	return fields
}

func describe(sf reflect.StructField) Field {
	f := Field{Doc: sf.Tag.Get("doc"), Type: sf.Type, index: sf.Index, MaxItems: 256}
	f.Name, _, _ = strings.Cut(sf.Tag.Get("json"), ",")
	if f.List = f.Type.Kind() == reflect.Slice && f.Type != reflect.TypeFor[[]byte](); f.List || f.Type.Kind() == reflect.Pointer {
		f.Type = f.Type.Elem()
	}
	switch kind := f.Type.Kind(); {
	case f.Type == reflect.TypeFor[api.Duration]():
		f.Kind, f.Max = Duration, int64(3650*api.Day)
	case kind == reflect.Int64:
		f.Kind, f.Min, f.Max = Integer, 1, 1<<53-1
	case kind == reflect.Int:
		f.Kind, f.Max = Integer, 1<<31-1
	case kind == reflect.Float64:
		f.Kind, f.Max = Number, 1<<53-1
	case kind == reflect.Bool:
		f.Kind = Boolean
	case kind == reflect.Slice:
		f.Kind, f.MaxBytes = Bytes, api.MaxRequest
	case kind == reflect.Struct:
		f.Kind = Object
	case kind == reflect.String:
		f.Kind, f.Max = String, 2000
	default:
		panic("input: unsupported type of field " + sf.Name)
	}
	for rule := range strings.SplitSeq(sf.Tag.Get("is"), ",") {
		f.constrain(rule)
	}
	return f
}

func (f *Field) constrain(rule string) {
	name, value, _ := strings.Cut(rule, "=")
	n, _ := strconv.ParseInt(value, 10, 64)
	if f.Kind == Duration {
		d, _ := api.ParseDuration(value)
		n = int64(d)
	}
	switch {
	case name == "":
	case name == "required":
		f.Required = true
	case name == "or_one":
		f.OrOne = true
	case name == "text":
		f.LongText = true
	case name == "enum":
		f.Enum = strings.Split(value, "|")
	case name == "min":
		f.Min = n
	case name == "max" && f.List:
		f.MaxItems = n
	case name == "max", name == "each":
		f.Max = n
	case name == "bytes":
		f.MaxBytes = n
	default:
		panic("input: unknown constraint " + rule)
	}
}

// Shape says in a few words what the field takes.
func (f Field) Shape() string {
	shape := string(f.Kind)
	if f.Enum != nil {
		shape = strings.Join(f.Enum, ", ")
	}
	if f.List {
		shape = "list of " + shape
	}
	if f.Required {
		shape += "; required"
	}
	return shape
}
