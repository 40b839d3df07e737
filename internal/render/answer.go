package render

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
)

var answers = map[*api.Spec]func(*Text, []byte) error{}

// show registers how an operation's answer is written.
func show[In, Out any](op api.Op[In, Out], write func(*Text, Out)) {
	answers[op.Spec] = func(t *Text, output []byte) error {
		var out Out
		if err := json.Unmarshal(output, &out); err != nil {
			return fmt.Errorf("read the answer of %s: %w", op.Name, err)
		}
		write(t, out)
		return nil
	}
}

// Knows reports whether an operation's answer can be written.
func Knows(op *api.Spec) bool { return answers[op] != nil }

// Answer writes an operation's output.
func (t *Text) Answer(op *api.Spec, output []byte) error { return answers[op](t, output) }

// Mail adds the last line of any answer while mail waits.
func (t *Text) Mail(undelivered int64) {
	if undelivered > 0 {
		t.Then("Mail: %d new; read it with `inbox.read`.", undelivered)
	}
}

// Error writes a refusal.
func (t *Text) Error(err error) {
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok {
		t.Line("error: %v", err)
		return
	}
	t.Heading("%s: %s", refusal.Code, refusal.Message)
	var q api.Quote
	if encoded, err := json.Marshal(refusal.Details["quote"]); err == nil && json.Unmarshal(encoded, &q) == nil {
		const most = 4000 // the difference between two long bodies can be 128 KB
		whole := len(q.Text)
		q.Text = strings.ToValidUTF8(q.Text[:min(whole, most)], "")
		if t.Quote("Written", q); whole > most {
			t.Line("It is cut here; read the record itself.")
		}
	}
	if refusal.Fix != "" {
		t.Then("Fix: %s", refusal.Fix)
	}
}

// nameCalls rewrites each operation's name in backticks to the way it is called.
func (t *Text) nameCalls(text string) string {
	parts := strings.Split(text, "`")
	for i := 1; i < len(parts)-1; i += 2 {
		if op := api.Find(parts[i]); op != nil {
			if parts[i] = t.nameOf(op); op == api.Next.Spec || op == api.InboxRead.Spec || op == api.Status.Spec {
				parts[i] += t.as() // these are whole commands
			}
		}
	}
	return strings.Join(parts, "`")
}

func (t *Text) nameOf(op *api.Spec) string {
	switch {
	case t.MCP && op.Tool != "":
		return op.Tool
	case t.MCP:
		return "call " + op.Name
	case op.Verb != "":
		return "rota " + op.Verb
	}
	return "rota " + strings.ReplaceAll(op.Name, ".", " ")
}

// Call spells out a call with its input, given as pairs of a field and a value.
func (t *Text) Call(op *api.Spec, pairs ...any) string {
	words := []string{t.nameOf(op)}
	for i := 0; i < len(pairs); i += 2 {
		field, value := pairs[i].(string), fmt.Sprintf("%#v", pairs[i+1])
		switch {
		case t.MCP:
			words = append(words, field+"="+value)
		case i/2 < len(op.Args) && op.Args[i/2] == field:
			words = append(words, value)
		case pairs[i+1] == true:
			words = append(words, "--"+strings.ReplaceAll(field, "_", "-"))
		default:
			words = append(words, "--"+strings.ReplaceAll(field, "_", "-"), value)
		}
	}
	return strings.Join(words, " ") + t.as()
}

// as ends a command that is to be copied. Without it, the copy would act as someone else.
func (t *Text) as() string {
	if t.As == "" {
		return ""
	}
	return " --as " + t.As
}

// list writes a page: a row for each item, then how many there are.
func list[T any](t *Text, page api.List[T], things string, row func(T)) {
	for _, item := range page.Items {
		row(item)
	}
	total := fmt.Sprint(page.Total)
	if page.TotalCapped {
		total = "at least " + total
	}
	switch {
	case page.More && t.MCP:
		t.Then("%d of %s %s; for more, repeat with after=%q.", len(page.Items), total, things, page.Cursor)
	case page.More:
		t.Then("%d of %s %s; for more, add --after %s", len(page.Items), total, things, page.Cursor)
	case page.Total == 0:
		t.Line("No %s.", things)
	case int64(len(page.Items)) < page.Total:
		t.Then("The last %d of %s %s.", len(page.Items), total, things)
	}
}

// when is a time to the minute: in UTC for agents, local on a terminal.
func (t *Text) when(at time.Time) string {
	if t.Terminal {
		return at.Local().Format("2006-01-02 15:04")
	}
	return at.UTC().Format("2006-01-02T15:04Z")
}

func numbers(list []int64) string {
	names := make([]string, len(list))
	for i, n := range list {
		names[i] = number(n)
	}
	return strings.Join(names, " ")
}

func number(n int64) string { return string(api.TaskNumber(n)) }

func plural[N int | int64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// words turns a fixed name such as same_operator into prose.
func words[S ~string](name S) string { return strings.ReplaceAll(string(name), "_", " ") }
