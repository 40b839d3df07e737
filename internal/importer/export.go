// Package importer turns other trackers' exports into tasks.
package importer

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rota/api"
	"rota/internal/input"
)

// export is a file's content, whichever tracker wrote it.
type export struct {
	rows     int
	issues   []*issue
	bySource map[string]*issue
	memories []memory
	skipped  []api.SkippedRow
}

type issue struct {
	line                 int
	source               string
	alias                string // its source in an export with fewer fields
	title, criteria      string
	sections             []string // of the body
	facts                []string // the body's last lines
	tags                 []string
	priority             *int
	closed, deferred     bool
	deferredUntil        time.Time
	createdAt, updatedAt time.Time
	comments             []comment
	edges                []edge
}

type comment struct {
	author, text string
	at           time.Time
}

type memory struct {
	line       int
	key, value string
}

// edgeKind is what a dependency means for the order of work.
type edgeKind int

const (
	related edgeKind = iota // nothing
	blockedBy
	childOf
)

type edge struct {
	from, to string
	kind     edgeKind
	name     string // as the file has it
}

func (i *issue) section(heading, text string) {
	if text = strings.TrimSpace(text); text != "" && heading != "" {
		i.sections = append(i.sections, "## "+heading+"\n\n"+text)
	} else if text != "" {
		i.sections = append(i.sections, text)
	}
}

// fact notes a value that a task has no field for, unless it is empty.
func (i *issue) fact(name string, value any) {
	if text := fmt.Sprint(value); text != "" && text != "0" && text != "false" && text != "null" && text != "{}" {
		i.facts = append(i.facts, "- "+name+": "+text)
	}
}

// moment is a time that may be null or empty, or written as SQL prints it.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSON(data []byte) (err error) {
	text := strings.Replace(strings.Trim(string(data), `"`), " ", "T", 1)
	if text == "" || text == "null" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if m.Time, err = time.Parse(layout, text); err == nil {
			break
		}
	}
	m.Time = m.UTC()
	return err
}

func (m moment) String() string {
	if m.IsZero() {
		return ""
	}
	return m.Format(time.RFC3339Nano)
}

// An import is one transaction and is held in memory whole, so it is bounded before it is built.
const (
	maxRows   = 100_000
	maxValues = 50 * maxRows
)

// read takes rows one to a line or in a JSON array, from either tracker.
func read(content string) (*export, error) {
	e := &export{bySource: map[string]*issue{}}
	content = strings.TrimPrefix(content, "\ufeff")
	if err := input.CheckValues([]byte(content), maxValues); err != nil {
		return nil, err
	}
	dec := jsontext.NewDecoder(strings.NewReader(content))
	line, counted := 1, 0
	lineAt := func(offset int64) int {
		end := max(counted, min(int(offset), len(content)))
		line, counted = line+strings.Count(content[counted:end], "\n"), end
		return line
	}
	for {
		var row jsontext.Value
		var err error
		if kind := dec.PeekKind(); kind == '[' || kind == ']' {
			_, err = dec.ReadToken()
		} else if row, err = dec.ReadValue(); err == nil {
			err = e.add(row, lineAt(dec.InputOffset()-int64(len(row))))
		}
		if errors.Is(err, io.EOF) {
			return e, nil
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && row == nil {
			return nil, badRow(lineAt(syntax.ByteOffset), "it is not valid JSON: %v", syntax.Err)
		}
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			return nil, badRow(line, "the field %q holds a value of the wrong kind", strings.TrimPrefix(string(wrong.JSONPointer), "/"))
		}
		if err != nil {
			return nil, err
		}
	}
}

func (e *export) add(row jsontext.Value, line int) error {
	if e.rows++; e.rows > maxRows {
		return api.Errorf(api.TooLarge, "the file has more than %d rows", maxRows).With("limit", maxRows).
			WithFix("Nothing was imported. Split the file, and import prerequisites before what waits for them.")
	}
	var probe struct {
		Number jsontext.Value `json:"number"`
	}
	if row.Kind() != '{' {
		return badRow(line, "it is not a JSON object")
	}
	if err := json.Unmarshal(row, &probe); err != nil {
		return err
	}
	if probe.Number != nil {
		return e.addGitHub(row, line)
	}
	return e.addBeads(row, line)
}

// keep adds an issue. A merge can leave an id in a file twice; the later edit wins.
func (e *export) keep(i *issue) {
	first := e.bySource[i.source]
	if first == nil {
		e.issues, e.bySource[i.source] = append(e.issues, i), i
		return
	}
	if !i.updatedAt.Before(first.updatedAt) {
		*first, *i = *i, *first
	}
	e.skipped = append(e.skipped, api.SkippedRow{Line: i.line, Source: i.source, Why: "older duplicate"})
}

func badRow(line int, format string, args ...any) *api.Error {
	return api.Errorf(api.Invalid, "line %d: %s", line, fmt.Sprintf(format, args...)).With("line", line).
		WithFix("Nothing was imported. Mend the line, or export again with bd export, or with gh issue list --state all --json number,title,body,state,labels,comments,url.")
}
