package web

import (
	"fmt"
	"html/template"
	"reflect"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/input"
)

// action is a button or a form that calls one operation. Templates build it in
// a pipeline, and its controls follow from the operation's declaration:
//
//	{{template "action" act "task.reject" "Reject" | given "task" .Number | asks "reason" "What is wrong"}}
type action struct {
	Op       *api.Spec
	Label    string
	Title    string
	About    string // said before it is done, so it opens a dialog
	Style    string
	Icon     string
	Done     string // said after it is done
	Partial  bool   // it sends only what was changed
	Given    []control
	Controls []control
}

// control is one input field in a form.
type control struct {
	input.Field
	Label, Value string
	Options      []option
}

type option struct{ Value, Label string }

// choices takes pairs of a value and its label.
func choices(pairs ...string) (options []option) {
	for pair := range slices.Chunk(pairs, 2) {
		options = append(options, option{pair[0], pair[1]})
	}
	return options
}

// handles offers the members, of one kind if that is given. With none, it
// starts with a choice of nobody. The chosen one is there even if it has left.
// Where there are too many to choose from it offers none, and a handle is typed.
func (v *visit) handles(none, chosen string, kind api.IdentityKind) (options []option) {
	if v.roster().More {
		return nil
	}
	if none != "" {
		options = choices("", none)
	}
	for _, m := range v.roster().Items {
		if !m.Unnamed && (kind == "" || m.Kind == kind) {
			options = append(options, option{m.Handle, m.Handle})
		}
	}
	if chosen != "" && !slices.Contains(options, option{chosen, chosen}) {
		options = append(options, option{chosen, chosen})
	}
	return options
}

func actionFuncs() template.FuncMap {
	set := func(field func(*action) *string) func(string, *action) *action {
		return func(value string, a *action) *action { *field(a) = value; return a }
	}
	return template.FuncMap{
		"act": func(operation, label string) (*action, error) {
			op, err := input.Operation(operation)
			return &action{Op: op, Label: label, Title: label}, err
		},
		"titled":  set(func(a *action) *string { return &a.Title }),
		"about":   set(func(a *action) *string { return &a.About }),
		"styled":  set(func(a *action) *string { return &a.Style }),
		"marked":  set(func(a *action) *string { return &a.Icon }),
		"then":    set(func(a *action) *string { return &a.Done }),
		"partial": func(a *action) *action { a.Partial = true; return a },
		"priorities": func() []option {
			return choices("0", "P0 · First", "1", "P1 · High", "2", "P2 · Normal", "3", "P3 · Low", "4", "P4 · Last")
		},
		"methods": func() []option { return choices("read", "I read the work", "ran", "I ran it") },
		"choices": choices,
		"given":   given, "edits": edits, "among": among,
		"asks":   func(name, label string, a *action) (*action, error) { return edits(name, label, nil, a) },
		"hinted": func(hint string, a *action) *action { a.last().Doc = hint; return a },
	}
}

func fieldOf(op *api.Spec, name string) (input.Field, bool) {
	fields := input.Fields(op.In)
	if i := slices.IndexFunc(fields, func(f input.Field) bool { return f.Name == name }); i >= 0 {
		return fields[i], true
	}
	return input.Field{}, false
}

func (a *action) control(name, label string, value any) (control, error) {
	field, found := fieldOf(a.Op, name)
	if !found {
		return control{}, fmt.Errorf("%s has no field %s", a.Op.Name, name)
	}
	c := control{Field: field, Label: label}
	c.Value = c.show(reflect.Indirect(reflect.ValueOf(value)))
	return c, nil
}

func (a *action) last() *control { return &a.Controls[len(a.Controls)-1] }

// given fixes a field's value.
func given(name string, value any, a *action) (*action, error) {
	c, err := a.control(name, "", value)
	a.Given = append(a.Given, c)
	return a, err
}

// edits adds a control that starts with a value.
func edits(name, label string, value any, a *action) (*action, error) {
	c, err := a.control(name, label, value)
	switch {
	case c.Kind == input.Boolean:
		c.Options = []option{{"true", "Yes"}, {"false", "No"}}
	case !c.List:
		for _, choice := range c.Enum {
			c.Options = append(c.Options, option{choice, sentence(words(choice))})
		}
	}
	a.Controls = append(a.Controls, c)
	return a, err
}

// among gives the last control its choices.
func among(options []option, a *action) *action {
	a.last().Options = options
	return a
}

// Key tells the action from the others on its page, when that is updated.
func (a *action) Key() string {
	key := a.Op.Name + " " + a.Label
	if len(a.Given) > 0 {
		key += " " + a.Given[0].Value
	}
	return key
}

func (c control) show(value reflect.Value) string {
	switch value.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.Slice:
		items := make([]string, value.Len())
		for i := range items {
			items[i] = fmt.Sprint(value.Index(i))
		}
		if c.Numbers() {
			return strings.Join(items, ", ")
		}
		return strings.Join(items, "\n")
	}
	return fmt.Sprint(value)
}

// Numbers reports whether the field is a list that fits on one line, with commas.
func (c control) Numbers() bool {
	return c.List && (c.Kind == input.Integer || c.Type == reflect.TypeFor[api.TaskRef]())
}

// Wide reports whether the control needs a whole row of its form.
func (c control) Wide() bool {
	return c.Options == nil && c.Kind == input.String && (c.Max >= 2000 || c.Max >= 500 && !c.List)
}

// Hint says what the control takes.
func (c control) Hint() string {
	switch {
	case c.Doc == "":
		return ""
	case c.Numbers():
		return sentence(c.Doc) + ", as in 3, 12"
	case c.List:
		return sentence(c.Doc) + ", one on each line"
	}
	return sentence(c.Doc)
}
