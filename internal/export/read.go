package export

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rota/api"
)

// The faults that an export can have, as an error's details name them.
const (
	altered    = "altered"
	missing    = "missing"
	reordered  = "reordered"
	repeated   = "repeated"
	truncated  = "truncated"
	unsigned   = "signature"
	unreadable = "unreadable"
)

// longestLine leaves room for the largest attachment.
const longestLine = 4 * api.MaxAttachment

// reader yields the records of a file for as long as they follow one another.
type reader struct {
	lines *bufio.Scanner
	line  int
	last  record
	// events is the journal's length. Its events are the records after the header.
	events int64
}

func newReader(file io.Reader) *reader {
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 1<<16), longestLine)
	return &reader{lines: lines}
}

// scan moves to the next line that is not blank.
func (r *reader) scan() bool {
	for r.lines.Scan() {
		if r.line++; len(bytes.TrimSpace(r.lines.Bytes())) > 0 {
			return true
		}
	}
	return false
}

func (r *reader) next() (record, error) {
	var got record
	want := r.last.N + 1
	switch more := r.scan(); {
	case !more && want == 1:
		return got, cmp.Or(r.failure(), notAnExport())
	case !more:
		return got, cmp.Or(r.failure(), r.truncation())
	}
	if err := json.Unmarshal(r.lines.Bytes(), &got, json.RejectUnknownMembers(true)); err != nil || got.N < 1 {
		switch line := r.line; {
		case errors.Is(err, io.ErrUnexpectedEOF) && !r.scan():
			return got, cmp.Or(r.failure(), r.truncation())
		case want == 1:
			return got, notAnExport()
		default:
			return got, r.fault(altered, want, line, "was altered: line %d is not a record", line)
		}
	}
	if got.N != want {
		return got, r.misplaced(got)
	}
	if sum, err := got.chain(r.last.Sum); err != nil || sum != got.Sum {
		return got, r.altered(got, "its content does not match its sum")
	}
	r.last = got
	return got, nil
}

func (r *reader) failure() error {
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return r.fault(altered, r.last.N+1, r.line+1, "was altered: line %d is longer than any record", r.line+1)
	case err != nil:
		return api.Errorf(api.Invalid, "the file cannot be read: %v", err).WithFix("Name a file that rota export wrote.")
	}
	return nil
}

func (r *reader) truncation() error {
	return r.fault(truncated, r.last.N+1, r.line, "and all after it are missing: the file is truncated, and has no seal")
}

func notAnExport() error {
	return api.Errorf(api.Corrupt, "the file is not a rota export: it does not start with a header").
		WithFix("Name a file that rota export wrote.").With("fault", unreadable)
}

// misplaced explains a record that stands where another should.
func (r *reader) misplaced(got record) error {
	want, line, number := r.last.N+1, r.line, got.N
	got.N = want
	if sum, _ := got.chain(r.last.Sum); sum == got.Sum {
		return r.altered(got, "its number was changed")
	}
	if number < want {
		return r.fault(repeated, number, line, "is repeated on line %d", line)
	}
	for r.scan() {
		var later struct {
			N int64 `json:"n"`
		}
		if json.Unmarshal(r.lines.Bytes(), &later) == nil && later.N == want {
			return r.fault(reordered, want, line, "was reordered: it belongs on line %d, and is on line %d", line, r.line)
		}
	}
	return r.fault(missing, want, line, "is missing: line %d holds record %d", line, number)
}

func (r *reader) altered(got record, why string) *api.Error {
	return r.fault(altered, got.N, r.line, "was altered: it is of type %.40q, on line %d, and %s", got.Type, r.line, why)
}

// fault names a record, and the event that it should hold.
func (r *reader) fault(kind string, n int64, line int, format string, args ...any) *api.Error {
	err := api.Errorf(api.Corrupt, "record %d ", n).With("fault", kind).With("record", n).With("line", line).
		WithFix("Do not rely on this file. Get an untouched copy, or export the space again.")
	if event := n - 1; event >= 1 && event <= r.events {
		err.Message += fmt.Sprintf("(event %d) ", event)
		err = err.With("event", event)
	}
	err.Message += fmt.Sprintf(format, args...)
	return err
}
