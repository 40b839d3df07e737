package rotatest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"rota/api"
)

// actor makes the calls of a long script, all of which must succeed.
type actor struct {
	api.Credentials
	space string
	via   api.Transport
}

func (a actor) as(agent string) actor { a.As = agent; return a }

func (a actor) holding(token any) actor {
	a.Credentials = api.Credentials{Token: token.(string)}
	return a
}

func (a actor) in(space string) actor { a.space = space; return a }

// try calls an operation with pairs of a field's name and its value.
func (a actor) try(operation string, pairs ...any) (answer, error) {
	in := Args{}
	for i := 0; i < len(pairs); i += 2 {
		in[pairs[i].(string)] = pairs[i+1]
	}
	return a.send(operation, in)
}

func (a actor) send(operation string, in Args) (answer, error) {
	encoded, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	reply, err := a.via(context.Background(), api.Request{Credentials: a.Credentials, Space: a.space, Operation: operation, Input: encoded})
	if err != nil {
		return nil, fmt.Errorf("%s %.300s: %w", operation, encoded, err)
	}
	return reply.Output, nil
}

// do is try that ends the script on a refusal.
func (a actor) do(operation string, pairs ...any) answer {
	out, err := a.try(operation, pairs...)
	if err != nil {
		panic(scriptError{err})
	}
	return out
}

type scriptError struct{ error }

// perform runs a script, and returns the refusal that ended it.
func perform(script func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case scriptError:
			err = p.error
		default:
			panic(p)
		}
	}()
	script()
	return nil
}

// answer is an operation's output.
type answer []byte

// at is the value at a path such as items.0.id, or nil.
func (a answer) at(path string) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(a))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	for step := range strings.SplitSeq(path, ".") {
		switch v := value.(type) {
		case map[string]any:
			value = v[step]
		case []any:
			value = nil
			if i, _ := strconv.Atoi(step); i < len(v) {
				value = v[i]
			}
		}
	}
	return value
}

// all is one field of each of a list's items.
func (a answer) all(field string) (values []any) {
	items, _ := a.at("items").([]any)
	for _, item := range items {
		values = append(values, item.(map[string]any)[field])
	}
	return values
}

func (a answer) count(path string) int {
	n, _ := strconv.Atoi(fmt.Sprint(a.at(path)))
	return n
}

// skewed is a number under n, far more often a small one.
func skewed(n int) int { return rand.N(rand.N(rand.N(n)+1) + 1) }

var syllables = strings.Fields("ka lo mi ren sto va qui ber dal ne po tru shi gan fe zor ul wy")

// Prose is n words from a vocabulary of 5,000, some far more common than others.
func Prose(n int) string {
	var text strings.Builder
	for range n {
		text.WriteByte(' ')
		for w := skewed(5000) + len(syllables); w > 0; w /= len(syllables) {
			text.WriteString(syllables[w%len(syllables)])
		}
	}
	return strings.TrimSpace(text.String())
}
