package local

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"time"
)

// What hooks note for other processes on this machine. A failure to note costs only a diagnosis or a heartbeat.

// NoteHook records that a harness has run rota's hook.
func (h Home) NoteHook(harness string) {
	if h.Create() == nil {
		_ = h.Write("hook."+harness, "")
	}
}

// LastHook is when a session of the harness last started with rota's hook, or zero.
func (h Home) LastHook(harness string) time.Time {
	if info, err := os.Stat(h.Path("hook." + harness)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// NoteTurn records whether a session's turn is under way.
func (h Home) NoteTurn(session string, running bool) {
	if running {
		_ = h.Write(turnFile(session), "")
	} else {
		_ = h.Remove(turnFile(session))
	}
}

// InTurn reads what NoteTurn recorded.
func (h Home) InTurn(session string) bool {
	_, err := os.Stat(h.Path(turnFile(session)))
	return err == nil
}

func turnFile(session string) string {
	sum := sha256.Sum256([]byte(session))
	return "turn." + hex.EncodeToString(sum[:12])
}
