package mcpserver

import (
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/api"
	"rota/internal/input"
)

// tool is one MCP tool. Every agent reads its description and fields in every
// session, so it shows only the everyday ones; it takes the others too. The
// description explains the fields whose names do not, in a third of the bytes
// that a description for each would take.
type tool struct {
	name, description string
	fields            []input.Field
	readOnly          bool
	destructive       bool
	// A tool either routes to an operation or explains something by itself.
	route   func(input.Values) (route, error)
	explain func(input.Values) (string, error)
}

type route struct {
	op     *api.Spec
	values input.Values
	part   int
}

func tools() []tool {
	return []tool{
		direct(api.Next.Spec, "Get your next job, narrowed by job, tag or task. wait blocks for one, e.g. 30s.", "job", "tag", "task", "wait"),
		direct(api.TaskDone.Spec, "Finish your task. result: what you did. verified: what you ran. assumed: what you did not check.", "task", "result", "verified", "assumed", "revision"),
		checkTool(),
		direct(api.PostSend.Spec, "Write to a member, a task or everyone; the whole space can read it. reply_to: a post.", "body", "to", "reply_to", "task"),
		askTool(),
		inboxTool(),
		direct(api.Status.Spec, "Who you are, what you hold and owe, what to do next."),
		addTool(),
		helpTool(),
		callTool(),
	}
}

func (t tool) describe() *mcp.Tool {
	annotations := &mcp.ToolAnnotations{ReadOnlyHint: t.readOnly, IdempotentHint: t.readOnly, OpenWorldHint: new(false)}
	if !t.readOnly {
		annotations.DestructiveHint = &t.destructive
	}
	schema := input.Schema(t.fields, false)
	for _, property := range schema.Properties {
		property.Description = ""
	}
	return &mcp.Tool{Name: t.name, Description: t.description, InputSchema: schema, Annotations: annotations}
}

// direct is the tool for one operation.
func direct(op *api.Spec, description string, shown ...string) tool {
	return tool{
		name: op.Tool, description: description, readOnly: !op.Write,
		fields: slices.DeleteFunc(slices.Clone(input.Fields(op.In)), func(f input.Field) bool { return !slices.Contains(shown, f.Name) }),
		route:  func(values input.Values) (route, error) { return route{op: op, values: values}, nil },
	}
}

// own checks the input of a tool that has no operation of its own.
func own[In any](values input.Values) (*In, error) {
	in, err := input.Bind(&api.Spec{In: reflect.TypeFor[In]()}, values, input.Sloppy)
	return in.(*In), err
}

// take moves the named fields out of values.
func take(values input.Values, names ...string) input.Values {
	taken := input.Values{}
	for _, name := range names {
		if value, given := values[name]; given {
			taken[name] = value
			delete(values, name)
		}
	}
	return taken
}

func addTool() tool {
	t := direct(api.TaskAdd.Spec, "Add a task. criteria: how to check it. after: tasks that it needs. paths: files that it changes.",
		"title", "body", "criteria", "after", "paths")
	// Only in a plan can a task be named by a key, and Gemini CLI holds its model to the schema.
	t.fields[slices.IndexFunc(t.fields, func(f input.Field) bool { return f.Name == "after" })].Kind = input.Integer
	return t
}

func checkTool() tool {
	type verdictIn struct {
		Verdict string `json:"verdict" is:"required,enum=confirm|reject|pass"`
		Note    string `json:"note"`
	}
	method := input.Fields(reflect.TypeFor[api.Check]())[0]
	return tool{
		name: "check", description: "Judge another's result, or pass if you cannot. note: what you found.",
		fields: slices.Concat(input.Fields(api.TaskPass.In), input.Fields(reflect.TypeFor[verdictIn]()), []input.Field{method}),
		route: func(values input.Values) (route, error) {
			if reason, given := take(values, "reason")["reason"]; given && reason != "" && reason != nil {
				values["note"] = reason
			}
			in, err := own[verdictIn](take(values, "verdict", "note"))
			switch in.Verdict {
			case "confirm":
				values["note"] = in.Note
				return route{op: api.TaskConfirm.Spec, values: values}, err
			case "reject":
				values["reason"] = in.Note
				return route{op: api.TaskReject.Spec, values: values}, err
			}
			take(values, "method", "evidence")
			return route{op: api.TaskPass.Spec, values: values}, err
		},
	}
}

func callTool() tool {
	type callIn struct {
		Operation string `json:"operation" is:"required"`
		Part      int    `json:"part"`
	}
	fields := input.Fields(reflect.TypeFor[callIn]())
	return tool{
		name: "call", description: "Run any operation from help, such as task.get. input: a JSON object.", destructive: true,
		fields: []input.Field{fields[0], {Name: "input", Kind: input.String}, fields[1]},
		route: func(values input.Values) (route, error) {
			in, err := own[callIn](take(values, "operation", "part"))
			if err != nil {
				return route{}, err
			}
			op, err := input.Operation(in.Operation)
			if err != nil {
				return route{}, err
			}
			if op.Write && in.Part > 1 {
				return route{}, api.Errorf(api.Invalid, "part would repeat %s, which is a write", op.Name).WithFix("Use part only with an operation that reads.")
			}
			// Fields that stand beside input count as if they stood in it.
			inner, err := object(take(values, "input")["input"])
			for name, value := range inner {
				values[name] = value
			}
			if op == api.InboxRead.Spec {
				return inboxRoute(values), err
			}
			return route{op, values, in.Part}, err
		},
	}
}

func object(value any) (input.Values, error) {
	switch v := value.(type) {
	case nil:
		return nil, nil
	case input.Values:
		return v, nil
	case string:
		return input.Parse([]byte(v))
	}
	return nil, api.Errorf(api.Invalid, "input must be a JSON object").WithFix(`Give one such as {"task": 12}.`)
}
