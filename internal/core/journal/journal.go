// Package journal keeps each space's hash-chained record of changes.
package journal

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// Topic is woken by every event.
const Topic = "journal"

// Facts are an event's numbers, handles and fixed words; never members' text.
type Facts = map[string]any

// Record is an event as it is stored and chained.
type Record struct {
	Seq                         int64
	At                          time.Time
	Type, Actor, Subject, Facts string
	Salt, Digest, Hash          []byte
}

// Chain is the hash of the record after the one whose hash is previous.
func (r *Record) Chain(previous []byte) []byte {
	buf := make([]byte, 0, 256)
	buf = binary.BigEndian.AppendUint64(buf, uint64(r.Seq))
	buf = binary.BigEndian.AppendUint64(buf, uint64(r.At.UnixMicro()))
	for _, field := range [...]string{string(previous), r.Type, r.Actor, r.Subject, r.Facts, string(r.Digest)} {
		buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(field))), field...)
	}
	sum := sha256.Sum256(buf)
	return sum[:]
}

// Digest commits to texts without revealing them.
func Digest(salt []byte, texts ...string) []byte {
	h := sha256.New()
	h.Write(salt)
	for _, text := range texts {
		h.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(text))), text...))
	}
	return h.Sum(nil)
}

// Append records a change by the caller, and returns the event's number. The
// texts enter only as a digest.
func Append(c *core.Call, eventType, subject string, facts Facts, texts ...string) int64 {
	last := head(c)
	r := Record{Seq: last.Seq + 1, At: c.Now, Type: eventType, Actor: c.Me(), Subject: subject}
	if len(facts) > 0 {
		encoded, err := json.Marshal(facts, json.Deterministic(true))
		if err != nil {
			panic(err) // facts are plain values
		}
		r.Facts = string(encoded)
	}
	if len(texts) > 0 {
		r.Salt = make([]byte, 16)
		_, _ = rand.Read(r.Salt)
		r.Digest = Digest(r.Salt, texts...)
	}
	r.Hash = r.Chain(last.Hash)
	*last = r
	c.Exec(`INSERT INTO events (space, seq, type, at, actor, subject, facts, salt, digest, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Space, r.Seq, r.Type, r.At, r.Actor, r.Subject, r.Facts, r.Salt, r.Digest, r.Hash)
	if r.Seq%CheckpointEvery == 0 {
		keepCheckpoint(c)
	}
	c.Wake(Topic)
	return r.Seq
}

// Erase drops the salts of some events, so that erased text cannot be guessed from their digests.
func Erase(c *core.Call, events ...int64) {
	for _, seq := range events {
		c.Exec(`UPDATE events SET salt = ? WHERE space = ? AND seq = ?`, []byte{}, c.Space, seq)
	}
}

func head(c *core.Call) *Record {
	return store.Memo(c.Tx, "journal", func() *Record {
		var r Record
		c.Get(`SELECT seq, hash FROM events WHERE space = ? ORDER BY seq DESC LIMIT 1`, c.Space).Scan(&r.Seq, &r.Hash)
		return &r
	})
}

// List reads events in order. Writes are serial, so a cursor never skips one.
func List(c *core.Call, in *api.EventListIn) (api.List[api.Event], error) {
	after, err := core.AfterNumber(in.Page)
	if err != nil {
		return api.List[api.Event]{}, err
	}
	var events []api.Event
	for _, row := range c.Query(`
		SELECT seq, type, at, actor, subject, facts, digest, hash FROM events
		WHERE space = ? AND seq > ? ORDER BY seq LIMIT ?`, c.Space, after, in.Size()+1) {
		var e api.Event
		var digest, hash []byte
		row.Scan(&e.Seq, &e.Type, &e.At, &e.Actor, &e.Subject, store.JSON(&e.Facts), &digest, &hash)
		e.Digest, e.Hash = hex.EncodeToString(digest), hex.EncodeToString(hash)
		events = append(events, e)
	}
	list := core.PageOf(in.Page, events, head(c).Seq, func(e api.Event) string { return core.NumberCursor(e.Seq) })
	if len(events) == 0 {
		list.Cursor = api.OrNull(core.NumberCursor(after))
		c.Await(Topic)
	}
	return list, nil
}
