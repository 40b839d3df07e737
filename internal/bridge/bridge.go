// Package bridge is what the CLI and the MCP server share between a caller and
// the server: who is calling, what the local checkout adds, and the answer as text.
package bridge

import (
	"context"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/client"
	"rota/internal/checkout"
	"rota/internal/input"
	"rota/internal/render"
)

// Bridge calls operations for one caller.
type Bridge struct {
	Client   *client.Client
	URL      string            // of a shared server; empty for the local one
	Checkout checkout.Checkout // zero for a caller on another machine
	// AtTerminal is set when the caller is taken for the signed-in person only
	// because it has a terminal.
	AtTerminal bool
}

// Call is an operation with its checked input.
type Call struct {
	Op *api.Spec
	In any // a pointer to Op.In
	// Space and IdempotencyKey are set if the input gave them.
	Space, IdempotencyKey string
	Shown                 api.Shown
}

// Prepare checks input for an operation.
func Prepare(op *api.Spec, values input.Values, mode input.Mode) (Call, error) {
	var envelope api.Request
	if err := input.TakeEnvelope(op, values, mode, &envelope); err != nil {
		return Call{}, err
	}
	in, err := input.Bind(op, values, mode)
	return Call{Op: op, In: in, Space: envelope.Space, IdempotencyKey: envelope.IdempotencyKey}, err
}

// What the caller's machine adds to some operations.
var (
	beforeCall = map[*api.Spec]func(context.Context, *Bridge, any) error{}
	afterCall  = map[*api.Spec]func(context.Context, *Bridge, []byte, *render.Text) error{}
)

// before registers a step that completes an operation's input.
func before[In, Out any](op api.Op[In, Out], step func(context.Context, *Bridge, *In) error) {
	beforeCall[op.Spec] = func(ctx context.Context, b *Bridge, in any) error { return step(ctx, b, in.(*In)) }
}

// after registers a step that adds to the text of an operation's answer.
func after[In, Out any](op api.Op[In, Out], step func(context.Context, *Bridge, Out, *render.Text)) {
	afterCall[op.Spec] = func(ctx context.Context, b *Bridge, output []byte, text *render.Text) error {
		var out Out
		err := json.Unmarshal(output, &out)
		if err == nil {
			step(ctx, b, out, text)
		}
		return err
	}
}

// For returns the bridge in the space that a call names, if it names one.
func (b *Bridge) For(call Call) *Bridge {
	if call.Space == "" {
		return b
	}
	elsewhere, c := *b, *b.Client
	c.Space, elsewhere.Client = call.Space, &c
	return &elsewhere
}

// Do runs a call.
func (b *Bridge) Do(ctx context.Context, call Call) (api.Reply, error) {
	b = b.For(call)
	if step := beforeCall[call.Op]; step != nil {
		if err := step(ctx, b, call.In); err != nil {
			return api.Reply{}, err
		}
	}
	encoded, err := json.Marshal(call.In)
	if err != nil {
		return api.Reply{}, err
	}
	if len(encoded) > call.Op.MaxBytes() {
		return api.Reply{}, input.RequestTooLarge(call.Op)
	}
	return b.Client.Do(ctx, api.Request{Operation: call.Op.Name, Input: encoded, IdempotencyKey: call.IdempotencyKey, CountMail: true, Shown: call.Shown})
}

// Text writes a call's answer for its reader.
func (b *Bridge) Text(ctx context.Context, op *api.Spec, reply api.Reply, style render.Style) (*render.Text, error) {
	style.Person = b.AtTerminal
	text := &render.Text{Style: style}
	err := text.Answer(op, reply.Output)
	if step := afterCall[op]; step != nil && err == nil {
		err = step(ctx, b, reply.Output, text)
	}
	text.Mail(reply.Mail)
	return text, err
}
