package harness

import (
	"bytes"
	"testing"
)

// A hook must survive whatever its client sends, and say nothing when it has nothing to say.
func FuzzHookInput(f *testing.F) {
	f.Add([]byte(`{"session_id":"s","cwd":"/r","hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Update File: a\n*** Move to: b"}}`))
	f.Add([]byte(`{"session_id":"s","hook_event_name":"AfterTool","tool_name":"write_file","tool_input":{"file_path":"../x"},"tool_response":{"error":{}}}`))
	f.Add([]byte(`{"hook_event_name":"Stop","tool_input":[]}`))
	f.Fuzz(func(t *testing.T, stdin []byte) {
		for _, h := range All() {
			var stdout bytes.Buffer
			event, err := Read(h, bytes.NewReader(stdin))
			if err != nil {
				continue
			}
			if err := Write(h, &stdout, event, Answer{}); err != nil || stdout.Len() > 0 {
				t.Fatalf("an empty answer gave %q, %v", stdout.String(), err)
			}
		}
	})
}
