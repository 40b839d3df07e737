package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A node is a value in a JSON file that keeps its comments and spacing through edits.
type node struct {
	*hujson.Value
	margin string // a line break and the indentation of the line on which the value starts
	indent string // one level
}

func parseJSON(content []byte) (node, error) {
	newline := newlineOf(content)
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}" + newline)
	}
	value, err := hujson.Parse(slices.Clone(content))
	if errors.Is(err, io.ErrUnexpectedEOF) { // a last comment needs its line ended
		value, err = hujson.Parse(slices.Concat(content, []byte(newline)))
	}
	if err != nil {
		return node{}, fmt.Errorf("it is not valid JSON: %w", err)
	}
	root := node{Value: &value, margin: newline, indent: "  "}
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		return node{}, fmt.Errorf("it is not a JSON object")
	}
	if len(object.Members) > 0 {
		if before := string(object.Members[0].Name.BeforeExtra); strings.Contains(before, "\n") {
			root.indent = before[len(strings.TrimRight(before, " \t")):]
		}
	}
	return root, nil
}

// An entry is a member of an object, or an element of an array, which has no name.
type entry struct {
	name string
	node
	lead *hujson.Extra // the comments and spacing before it
}

func (n node) entries() []entry {
	var entries []entry
	child := func(v *hujson.Value) node { return node{v, n.margin + n.indent, n.indent} }
	switch container := n.Value.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			name, _ := m.Name.Value.(hujson.Literal)
			entries = append(entries, entry{name.String(), child(&m.Value), &m.Name.BeforeExtra})
		}
	case *hujson.Array:
		for i := range container.Elements {
			entries = append(entries, entry{"", child(&container.Elements[i]), &container.Elements[i].BeforeExtra})
		}
	}
	return entries
}

// member finds the last one of that name, which is the one that a client reads.
func (n node) member(name string) (node, bool) {
	for _, e := range slices.Backward(n.entries()) {
		if e.name == name {
			return e.node, true
		}
	}
	return node{}, false
}

// text returns a member that is a string, or "".
func (n node) text(name string) string {
	var text string
	if m, ok := n.member(name); ok {
		_ = m.decode(&text) // anything else is no string
	}
	return text
}

// container finds the member, or adds it as empty, which is "{}" or "[]".
func (n node) container(name, empty string) (node, error) {
	m, found := n.member(name)
	if !found {
		return n.append(name, json.RawMessage(empty)), nil
	}
	if m.Value.Value.Kind() != hujson.Kind(empty[0]) {
		return node{}, fmt.Errorf("%q should look like %s", name, empty)
	}
	return m, nil
}

func (n node) decode(into any) error {
	standard := n.Clone()
	standard.Standardize()
	return json.Unmarshal(standard.Pack(), into)
}

func (n node) equals(value any) bool {
	var got, want any
	return n.decode(&got) == nil && json.Unmarshal(compact(value), &want) == nil && reflect.DeepEqual(got, want)
}

func (n node) set(value any) {
	var text bytes.Buffer
	// Neither call can fail on what compact returns.
	_ = json.Indent(&text, compact(value), "", n.indent)
	parsed, _ := hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(n.margin)))
	n.Value.Value = parsed.Value
}

// append adds a last entry on a line of its own. A comment that ended the container stays with the entry before.
func (n node) append(name string, value any) node {
	tail := n.tail()
	comments := trimSpace(*tail)
	lead := hujson.Extra(comments + n.margin + n.indent)
	if *tail = (*tail)[len(comments):]; !bytes.Contains(*tail, []byte("\n")) {
		*tail = hujson.Extra(n.margin)
	}
	var added hujson.Value
	if entries := n.entries(); len(entries) > 0 && entries[len(entries)-1].AfterExtra != nil {
		added.AfterExtra = hujson.Extra{} // a trailing comma, as there was
	}
	switch container := n.Value.Value.(type) {
	case *hujson.Object:
		added.BeforeExtra = hujson.Extra(" ")
		container.Members = append(container.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: lead, Value: hujson.String(name)}, Value: added})
	case *hujson.Array:
		added.BeforeExtra = lead
		container.Elements = append(container.Elements, added)
	}
	entries := n.entries()
	last := entries[len(entries)-1].node
	last.set(value)
	return last
}

// deleteFunc removes the entries that match, keeps the comments before them, and reports
// whether that emptied the container.
func (n node) deleteFunc(match func(entry) bool) (emptied bool) {
	for i := len(n.entries()) - 1; i >= 0; i-- {
		entries := n.entries()
		if !match(entries[i]) {
			continue
		}
		next := n.tail()
		if i+1 < len(entries) {
			next = entries[i+1].lead
		}
		if comments := trimSpace(*entries[i].lead); comments != "" {
			if !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
				comments += n.margin
			}
			*next = hujson.Extra(comments + string(*next))
		}
		if i > 0 && i+1 == len(entries) && entries[i].AfterExtra == nil {
			// Spacing after a last value would be written with a comma.
			*next, entries[i-1].AfterExtra = slices.Concat(entries[i-1].AfterExtra, *next), nil
		}
		switch container := n.Value.Value.(type) {
		case *hujson.Object:
			container.Members = slices.Delete(container.Members, i, i+1)
		case *hujson.Array:
			container.Elements = slices.Delete(container.Elements, i, i+1)
		}
		if emptied = len(entries) == 1 && trimSpace(*next) == ""; emptied {
			*next = nil
		}
	}
	return emptied
}

// tail is the comments and spacing before a container's closing bracket.
func (n node) tail() *hujson.Extra {
	if object, ok := n.Value.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &n.Value.Value.(*hujson.Array).AfterExtra
}

func trimSpace(extra hujson.Extra) string { return strings.TrimRight(string(extra), " \t\r\n") }

// compact encodes rota's own entries, which are plain data.
func compact(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
