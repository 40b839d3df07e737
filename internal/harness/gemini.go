package harness

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rota/api"
)

// Gemini is Gemini CLI.
type Gemini struct{}

// Name implements Harness.
func (Gemini) Name() string { return "gemini" }

// Title implements Harness.
func (Gemini) Title() string { return "Gemini CLI" }

// Supports implements Harness.
func (Gemini) Supports() Support { return Support{} }

// Events implements Harness.
func (Gemini) Events() []Binding {
	return []Binding{
		{"SessionStart", api.MomentStart}, {"BeforeAgent", api.MomentPrompt}, {"BeforeTool", api.MomentBeforeTool}, {"AfterTool", api.MomentAfterTool},
		{"AfterAgent", api.MomentTurnEnd}, {"SessionEnd", api.MomentEnd},
	}
}

// CompactedSince reads a transcript from an offset, and returns the offset of its end. No event says
// that the client has compacted a conversation: PreCompress fires before every request. But it then
// reopens the transcript, and says so there. If that line changes, rota merely does not notice.
func (Gemini) CompactedSince(transcript string, offset int64) (compacted bool, end int64) {
	f, err := os.Open(transcript)
	if err != nil {
		return false, offset
	}
	defer func() { _ = f.Close() }()
	added, _ := io.ReadAll(io.NewSectionReader(f, offset, 1<<62)) // the rest is read next time
	added = added[:bytes.LastIndexByte(added, '\n')+1]
	for line := range bytes.Lines(added) {
		compacted = compacted || bytes.HasPrefix(line, []byte(`{"$set":{"sessionId":`))
	}
	return compacted, offset + int64(len(added))
}

func (Gemini) describe(event *Event, p *payload) {
	// The client drops whatever a hook adds to a failed call.
	if event.Moment == api.MomentAfterTool && member(p.ToolResponse, "error") != nil {
		event.Receives = false
	}
	switch p.ToolName {
	case "write_file", "replace":
		event.Tool.Edits = p.pathArgument("file_path")
	case "run_shell_command":
		event.Tool.Command = p.argument("command")
	case "invoke_agent":
		event.Tool.Delegates = true
	}
	if name, ok := strings.CutPrefix(p.ToolName, "mcp_rota_"); ok {
		event.Tool.Rota = p.rotaTool(name)
	}
}

func (Gemini) answer(event Event, answer Answer) output {
	switch {
	case answer.Denial != "":
		return output{Decision: "deny", Reason: answer.Denial}
	case event.Moment == api.MomentTurnEnd:
		return output{Decision: "block", Reason: answer.Text}
	case event.Moment == api.MomentStart:
		// A headless client puts this text in the user's prompt, where @PATH would include that file.
		answer.Text = strings.ReplaceAll(answer.Text, "@", `\@`)
	}
	return eventOutput(event, answer)
}

// Only hooks learn the id, so the rest of a session is joined to them by the client's process.
func (Gemini) session(getenv func(string) string) (string, bool) {
	return "", getenv("GEMINI_CLI") != ""
}

func (Gemini) runs(p process, _ func(string) string) bool {
	program := p.program()
	return strings.TrimSuffix(filepath.Base(program), ".js") == "gemini" || strings.Contains(program, "/gemini-cli/")
}

func (Gemini) headless(p process, _ func(string) string) bool {
	return slices.ContainsFunc(p.args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return flag == "-p" || flag == "--prompt"
	})
}
