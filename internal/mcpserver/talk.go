package mcpserver

import (
	"cmp"
	"reflect"
	"slices"

	"rota/api"
	"rota/internal/input"
)

// mailBudget in tokens keeps mail within one result. Mail that was cut off would count as delivered.
const mailBudget = 2400

func inboxTool() tool {
	t := direct(api.InboxRead.Spec, "Read your mail. wait blocks for some.", "wait")
	t.route = func(values input.Values) (route, error) { return inboxRoute(values), nil }
	return t
}

func inboxRoute(values input.Values) route {
	values["route"], values["budget"] = string(api.RouteMCP), float64(mailBudget)
	return route{op: api.InboxRead.Spec, values: values}
}

// askTool opens an ask, or with its number moves one on.
func askTool() tool {
	type moveIn struct {
		Ask  int64  `json:"ask"`
		Do   string `json:"do" is:"enum=answer|decline|block|defer|followup"`
		Body string `json:"body" is:"bytes=65536"`
	}
	t := direct(api.AskOpen.Spec, "Ask a member one question (to, question), or answer one (ask, body).", "to", "question", "task")
	for i := range t.fields {
		t.fields[i].Required = false
	}
	t.fields = slices.Concat(t.fields, input.Fields(reflect.TypeFor[moveIn]()))
	t.route = func(values input.Values) (route, error) {
		in, err := own[moveIn](take(values, "ask", "do", "body"))
		if err != nil {
			return route{}, err
		}
		question, _ := take(values, "question")["question"].(string)
		words := cmp.Or(in.Body, question)
		if in.Ask == 0 && (in.Do == "" || question != "") {
			values["question"] = cmp.Or(question, words)
			return route{op: api.AskOpen.Spec, values: values}, nil
		}
		take(values, "to", "task") // the ask has both
		op, field := api.Find("ask."+cmp.Or(in.Do, "answer")), "reason"
		if op.In == api.AskAnswer.In {
			field = "body"
		}
		if in.Ask != 0 {
			values["ask"] = float64(in.Ask)
		}
		if words != "" {
			values[field] = words
		}
		return route{op: op, values: values}, nil
	}
	return t
}
