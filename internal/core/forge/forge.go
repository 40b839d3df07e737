// Package forge keeps what a space hears from the host of its repository:
// pushes, and the heads of pull requests.
package forge

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/journal"
)

// Get describes the space's connection, except for its address.
func Get(c *core.Call) (f api.Forge) {
	f.Connected = c.Get(`SELECT connected_by, connected_at, heard_at FROM forges WHERE space = ?`, c.Space).Scan(&f.ConnectedBy, &f.ConnectedAt, &f.HeardAt)
	return f
}

// Secret is what the forge signs with; "" if none is connected.
func Secret(c *core.Call) (secret string) {
	c.Get(`SELECT secret FROM forges WHERE space = ?`, c.Space).Scan(&secret)
	return secret
}

// Connect makes a secret, in place of any other.
func Connect(c *core.Call) (secret string) {
	secret = rand.Text()
	c.Exec(`DELETE FROM forges WHERE space = ?`, c.Space)
	c.Exec(`INSERT INTO forges (space, secret, connected_by, connected_at, heard_at) VALUES (?, ?, ?, ?, 0)`, c.Space, secret, c.Me(), c.Now)
	journal.Append(c, "forge.connected", "forge", nil)
	return secret
}

// Disconnect ends the secret.
func Disconnect(c *core.Call) {
	if Secret(c) != "" {
		c.Exec(`DELETE FROM forges WHERE space = ?`, c.Space)
		journal.Append(c, "forge.disconnected", "forge", nil)
	}
}

// Event is a forge's delivery. At most one of Push and Pull is set.
type Event struct {
	Source     string // github or gitea
	ID         string
	Digest     [sha256.Size]byte // of the signed JSON
	Repository string
	Push       *api.PushReportIn
	Pull       *Pull
}

// Pull is the state of a pull request.
type Pull struct {
	Number    int64
	Action    string // opened, reopened, updated, closed or merged
	Head      string
	UpdatedAt time.Time
}

// FirstDelivery records an event, unless it is a repeat. No forge signs its
// delivery ids, so the same payload under another id is a repeat too.
func FirstDelivery(c *core.Call, e Event) bool {
	id, digest := "id:"+e.ID, "sha256:"+hex.EncodeToString(e.Digest[:])
	if c.Get(`SELECT 1 FROM forge_deliveries WHERE space = ? AND name IN (?, ?)`, c.Space, id, digest).Scan() {
		return false
	}
	c.Exec(`INSERT INTO forge_deliveries (space, name) VALUES (?, ?), (?, ?)`, c.Space, id, c.Space, digest)
	c.Exec(`UPDATE forges SET heard_at = ? WHERE space = ?`, c.Now, c.Space)
	return true
}

// RecordPull journals a pull request's event. It reports false for one that a
// later event has overtaken, whose head is no longer the head.
func RecordPull(c *core.Call, e Event) (current bool, err error) {
	p := e.Pull
	subject := fmt.Sprintf("pr:%s#%d", strings.ToLower(e.Repository), p.Number)
	if _, err := evidence.Parse(subject + "@" + p.Head); err != nil {
		return false, api.Errorf(api.Invalid, "the event names no pull request with a head").WithFix("Send GitHub's or Gitea's own payload.")
	}
	var latest time.Time
	c.Get(`SELECT updated_at FROM pull_reports WHERE space = ? AND subject = ?`, c.Space, subject).Scan(&latest)
	if p.UpdatedAt.IsZero() {
		p.UpdatedAt = latest
	}
	if p.UpdatedAt.Before(latest) {
		return false, nil
	}
	c.Exec(`INSERT INTO pull_reports (space, subject, updated_at) VALUES (?, ?, ?) ON CONFLICT (space, subject) DO UPDATE SET updated_at = excluded.updated_at`,
		c.Space, subject, p.UpdatedAt)
	journal.Append(c, "pull."+p.Action, subject, journal.Facts{"head": strings.ToLower(p.Head), "source": e.Source})
	return true, nil
}
