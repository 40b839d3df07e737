package mcpserver

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/guide"
	"rota/internal/input"
)

func helpTool() tool {
	type helpIn struct {
		Topic string `json:"topic"`
	}
	return tool{
		name: "help", description: "List topics and operations, or explain one.", readOnly: true,
		fields: input.Fields(reflect.TypeFor[helpIn]()),
		explain: func(values input.Values) (string, error) {
			if name, given := take(values, "operation")["operation"]; given {
				values["topic"] = name
			}
			in, err := own[helpIn](values)
			if err != nil {
				return "", err
			}
			return help(strings.TrimPrefix(in.Topic, "call "))
		},
	}
}

// help explains a topic of the guide, a group of operations, one operation, or those behind a tool.
func help(topic string) (string, error) {
	if text, found := guide.Topic(topic, style); found {
		return text + "To give a field that a tool does not show, use call.", nil
	}
	var everyday, others, lines []string
	for _, op := range api.Operations() {
		subject, _, _ := strings.Cut(op.Name, ".")
		switch {
		case op.Name == topic:
			return explain(op), nil
		case op.Secret || op.Who == api.ServerOwner: // not for a model to call
			continue
		case op.Tool != "" && op.Tool == topic:
			lines = append(lines, explain(op))
		case subject == topic:
			lines = append(lines, op.Name+": "+op.Summary)
		}
		if slices.Contains([]string{"ask", "doc", "gate", "path", "post", "search", "task"}, subject) {
			everyday = append(everyday, op.Name)
		} else if op.Tool == "" {
			others = append(others, subject)
		}
	}
	switch {
	case topic == "" || topic == "help" || topic == "call":
		return fmt.Sprintf("Topics: %s\nOperations, each explained by help and run by call, which takes all their fields: %s\nOther groups of them: %s",
			strings.Join(guide.Topics(), " "), strings.Join(everyday, " "), strings.Join(slices.Compact(others), " ")), nil
	case lines != nil:
		return strings.Join(lines, "\n"), nil
	}
	_, err := input.Operation(topic) // for its suggestion
	return "", err
}

func explain(op *api.Spec) string {
	lines := []string{op.Name + ": " + op.Summary}
	for _, f := range input.Fields(op.In) {
		lines = append(lines, fmt.Sprintf("- %s (%s): %s", f.Name, f.Shape(), f.Doc))
	}
	return strings.Join(lines, "\n")
}
