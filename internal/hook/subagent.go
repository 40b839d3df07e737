package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/harness"
)

// isOwnAct reports whether a tool would take or end a job or read mail. It prevents
// accidents: a command that hides its call of rota is not found.
func isOwnAct(tool harness.Tool) bool {
	if tool.Rota == "" && !strings.Contains(tool.Command, "rota") {
		return false
	}
	names := []string{"check", "wait"}
	for _, op := range []*api.Spec{
		api.Next.Spec, api.TaskDone.Spec, api.TaskConfirm.Spec, api.TaskReject.Spec, api.TaskPass.Spec,
		api.InboxRead.Spec, api.InboxLease.Spec, api.InboxConfirm.Spec, api.InboxAck.Spec, api.InboxWait.Spec,
	} {
		names = append(names, op.Name, op.Verb, op.Tool)
	}
	return slices.ContainsFunc(append(calledIn(tool.Command), tool.Rota), func(name string) bool { return name != "" && slices.Contains(names, name) })
}

// calledIn lists the verbs and operations that a shell command may give to rota.
func calledIn(command string) (names []string) {
	for part := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(";&|(`\n", r) }) {
		var words []string
		for rest := strings.Fields(strings.TrimRight(part, ") ")); len(rest) > 0; rest = rest[1:] {
			if rest[0] == "--as" || rest[0] == "--space" {
				rest = rest[min(1, len(rest)-1):]
			} else if !strings.HasPrefix(rest[0], "-") && !strings.Contains(rest[0], "=") && rest[0] != "call" {
				words = append(words, rest[0])
			}
		}
		if len(words) > 1 && filepath.Base(words[0]) == "rota" {
			names = append(names, words[1], strings.Join(words[1:min(3, len(words))], "."))
		}
	}
	return names
}
