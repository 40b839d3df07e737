package local

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"strconv"
	"time"
)

// What hooks note for other processes on this machine. A failure to note costs only a diagnosis, a heartbeat or a briefing.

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
		_ = h.Write(sessionFile("turn", session), "")
	} else {
		_ = h.Remove(sessionFile("turn", session))
	}
}

// InTurn reads what NoteTurn recorded.
func (h Home) InTurn(session string) bool {
	_, err := os.Stat(h.Path(sessionFile("turn", session)))
	return err == nil
}

// NoteTranscriptRead records how many bytes of a session's transcript hooks have read.
func (h Home) NoteTranscriptRead(session string, n int64) {
	if n > 0 {
		_ = h.Write(sessionFile("read", session), strconv.FormatInt(n, 10))
	} else {
		_ = h.Remove(sessionFile("read", session))
	}
}

// TranscriptRead reads what NoteTranscriptRead recorded.
func (h Home) TranscriptRead(session string) int64 {
	n, _ := strconv.ParseInt(h.Read(sessionFile("read", session)), 10, 64)
	return n
}

func sessionFile(kind, session string) string {
	sum := sha256.Sum256([]byte(session))
	return kind + "." + hex.EncodeToString(sum[:12])
}
