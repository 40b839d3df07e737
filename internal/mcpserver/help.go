package mcpserver

import (
	"fmt"
	"reflect"
	"strings"

	"rota/api"
	"rota/internal/guide"
	"rota/internal/input"
)

func helpTool() tool {
	type helpIn struct {
		Topic string `json:"topic" doc:"a topic, an operation, or a group such as task"`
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
			return help(in.Topic)
		},
	}
}

func help(topic string) (string, error) {
	if text, found := guide.Topic(topic, style); found {
		return text, nil
	}
	var names, group []string
	for _, op := range api.Operations() {
		if op.Secret || op.Who == api.ServerOwner {
			continue // not for a model to call
		}
		names = append(names, op.Name)
		if strings.HasPrefix(op.Name, topic+".") {
			group = append(group, op.Name+": "+op.Summary)
		}
	}
	switch {
	case topic == "":
		return "Topics: " + strings.Join(guide.Topics(), " ") + "\nOperations, each described by help and run by call:\n" + strings.Join(names, " "), nil
	case group != nil:
		return strings.Join(group, "\n"), nil
	}
	op, err := input.Operation(topic)
	if err != nil {
		return "", err
	}
	lines := []string{op.Name + ": " + op.Summary}
	for _, f := range input.Fields(op.In) {
		lines = append(lines, fmt.Sprintf("- %s (%s): %s", f.Name, f.Shape(), f.Doc))
	}
	return strings.Join(lines, "\n"), nil
}
