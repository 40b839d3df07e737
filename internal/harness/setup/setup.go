// Package setup adds rota to the configuration of an agent client, and takes it out again.
// It changes only rota's own entries, and never one that approves or trusts anything.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"rota/internal/harness"
)

// Target is where rota is set up, and how.
type Target struct {
	Getenv  func(string) string // gives HOME, and the variables that move a client's configuration
	Project string              // a repository's root, for files to commit; empty for the user's own configuration
	Records string              // the folder that remembers how to undo each change exactly
	Program string              // how a client starts rota: a name on PATH, or a path
	Skill   Skill
	Park    bool // wait for mail in the end-of-turn hook of a client that cannot be woken
}

// Skill is what a client offers its model, or its user, under the name rota.
type Skill struct{ Description, Body string }

// Change is what is to happen to one file.
type Change struct {
	Path    string   `json:"path"`
	Added   []string `json:"added,omitempty"` // rota's entries only: the rest of a file may hold secrets
	Removed []string `json:"removed,omitempty"`

	before, after []byte // nil: there is no such file
	madeFile      bool
	undo          []udiff.Edit
	removal       bool
}

// A file is one piece of a client's configuration, with rota's part in it.
type file struct {
	path string
	part part
}

// A part edits rota's entries in a file's content, which is nil if there is no file. Both methods
// note in the change what they did, and note nothing if there was nothing to do.
type part interface {
	add(content []byte, notes *Change) ([]byte, error)
	remove(content []byte, notes *Change) ([]byte, error)
}

// Install plans what is missing or out of date for h. It writes nothing.
func (t Target) Install(h harness.Harness) ([]Change, error) { return t.plan(t.files(h), false) }

// Remove plans taking rota out of h. It writes nothing.
func (t Target) Remove(h harness.Harness) ([]Change, error) {
	files := t.files(h)
	slices.Reverse(files) // so that a folder is empty by the time the file that made it goes
	return t.plan(files, true)
}

func (t Target) plan(files []file, removal bool) ([]Change, error) {
	var changes []Change
	for _, f := range files {
		change, err := t.planFile(f, removal)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
		if len(change.Added)+len(change.Removed) > 0 {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

func (t Target) planFile(f file, removal bool) (Change, error) {
	before, err := os.ReadFile(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Change{}, err
	}
	undoing := Change{Path: f.path, before: before, removal: true}
	if undoing.after, err = withoutBOM(f.part.remove, before, &undoing); err != nil {
		return Change{}, err
	}
	if len(undoing.Removed) == 0 {
		undoing.after = before
	} else if undoing.after, err = t.restore(f.path, before, undoing.after); err != nil {
		return Change{}, err
	}
	if removal {
		return undoing, nil
	}
	change := Change{Path: f.path, before: before, madeFile: undoing.after == nil}
	if change.after, err = withoutBOM(f.part.add, before, &change); err != nil {
		return Change{}, err
	}
	stripped, err := withoutBOM(f.part.remove, change.after, &Change{})
	change.undo = udiff.Bytes(stripped, undoing.after)
	return change, err
}

const byteOrderMark = "\uFEFF"

// withoutBOM edits what follows a byte order mark, and keeps the mark.
func withoutBOM(edit func([]byte, *Change) ([]byte, error), content []byte, notes *Change) ([]byte, error) {
	text, marked := bytes.CutPrefix(content, []byte(byteOrderMark))
	edited, err := edit(text, notes)
	if marked && edited != nil {
		edited = append([]byte(byteOrderMark), edited...)
	}
	return edited, err
}

func newlineOf(content []byte) string {
	if bytes.Contains(content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
