package api

import "strings"

// AgentTrailer names the agent that made a commit under somebody else's git identity.
const AgentTrailer = "Rota-Agent"

// CommitAuthor is the name under which a commit may be a member's.
func CommitAuthor(name, message string) string {
	if _, rest, found := strings.Cut(message, "\n"+AgentTrailer+": "); found {
		name, _, _ = strings.Cut(rest, "\n")
	}
	return strings.TrimSpace(name)
}
