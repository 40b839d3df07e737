package harness

import (
	"encoding/json"
	"io"
)

// Answer is what a hook tells its client. The zero Answer says nothing.
type Answer struct {
	// Text enters the model's context; at TurnEnd it also continues the turn. The event must have Receives.
	Text string
	// Denial, at BeforeTool, refuses the call and tells the model why.
	Denial string
}

// output is the union of what the clients read. It cannot say "allow", which would skip a permission prompt.
type output struct {
	Decision string   `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Write prints the answer to an event in the form that h reads.
func Write(h Harness, stdout io.Writer, event Event, answer Answer) error {
	if answer == (Answer{}) {
		return nil
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(h.answer(event, answer))
}

// eventOutput is the form that all the clients take for context, and two of them for a denial.
func eventOutput(event Event, answer Answer) output {
	out := specific{Event: event.Name, Context: answer.Text}
	if answer.Denial != "" {
		out.Decision, out.Reason = "deny", answer.Denial
	}
	return output{Specific: out}
}
