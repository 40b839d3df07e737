package journal

import (
	"bytes"
	"fmt"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/signing"
	"rota/internal/store"
)

// CheckpointEvery bounds the events that signing the present has to read.
const CheckpointEvery = 1024

// checkpointText holds the space's name, the size and the root.
const checkpointText = "rota/%s\n%d\n%s\n"

// OpenCheckpoint checks a checkpoint's signature, and returns what was signed.
func OpenCheckpoint(note, key string) (size int64, root string, err error) {
	text, err := signing.Open(note, key)
	if err == nil {
		_, err = fmt.Sscanf(text, checkpointText, new(string), &size, &root)
	}
	return size, root, err
}

// Present signs the journal as it stands. It is Verified if the events since
// the last stored checkpoint still form a chain.
func Present(c *core.Call) api.Checkpoint {
	tree, whole := lastTree(c), true
	var last Record
	for _, row := range c.Query(`SELECT seq, type, at, actor, subject, facts, digest, hash FROM events WHERE space = ? AND seq >= ? ORDER BY seq`, c.Space, tree.Size) {
		var r Record
		if row.Scan(&r.Seq, &r.Type, &r.At, &r.Actor, &r.Subject, &r.Facts, &r.Digest, &r.Hash); r.Seq > tree.Size {
			whole = whole && bytes.Equal(r.Hash, r.Chain(last.Hash))
			tree.Add(r.Hash)
		}
		last = r
	}
	present := sign(c, tree, last.At)
	present.Verified = whole
	return present
}

// lastTree is the tree of the last stored checkpoint.
func lastTree(c *core.Call) *Tree {
	var size int64
	var peaks []byte
	c.Get(`SELECT size, peaks FROM checkpoints WHERE space = ? ORDER BY size DESC LIMIT 1`, c.Space).Scan(&size, &peaks)
	return resume(size, peaks)
}

func sign(c *core.Call, tree *Tree, at time.Time) api.Checkpoint {
	signer, root := signing.NewSigner(c.Tx), tree.Root()
	return api.Checkpoint{
		Size: tree.Size, At: at, Root: root, Key: signer.PublicKey,
		Note: signer.Note(fmt.Sprintf(checkpointText, core.LoadSpace(c.Tx).Name, tree.Size, root)),
	}
}

func keepCheckpoint(c *core.Call) {
	tree := lastTree(c)
	for _, hash := range store.Column[[]byte](c.Tx, `SELECT hash FROM events WHERE space = ? AND seq > ? ORDER BY seq`, c.Space, tree.Size) {
		tree.Add(hash)
	}
	present := sign(c, tree, c.Now)
	c.Exec(`INSERT INTO checkpoints (space, size, at, key, note, peaks) VALUES (?, ?, ?, ?, ?, ?)`,
		c.Space, present.Size, present.At, present.Key, present.Note, tree.Peaks())
}

// GetCheckpoint shows the present checkpoint.
func GetCheckpoint(c *core.Call, _ *api.None) (api.CheckpointOut, error) {
	return api.CheckpointOut{Checkpoint: Present(c)}, nil
}

// ListCheckpoints lists the present checkpoint, then the stored ones before it.
func ListCheckpoints(c *core.Call, in *api.Page) (api.List[api.Checkpoint], error) {
	below, err := core.AfterNumber(*in)
	if err != nil {
		return api.List[api.Checkpoint]{}, err
	}
	var found []api.Checkpoint
	if in.After == "" {
		found = append(found, Present(c))
		below = found[0].Size
	}
	for _, row := range c.Query(`SELECT size, at, key, note, peaks FROM checkpoints WHERE space = ? AND size < ? ORDER BY size DESC LIMIT ?`, c.Space, below, in.Size()+1) {
		var stored api.Checkpoint
		var peaks []byte
		row.Scan(&stored.Size, &stored.At, &stored.Key, &stored.Note, &peaks)
		stored.Root = resume(stored.Size, peaks).Root()
		size, root, err := OpenCheckpoint(stored.Note, stored.Key)
		stored.Verified = err == nil && size == stored.Size && root == stored.Root
		found = append(found, stored)
	}
	total := (head(c).Seq + CheckpointEvery - 1) / CheckpointEvery
	return core.PageOf(*in, found, total, func(c api.Checkpoint) string { return core.NumberCursor(c.Size) }), nil
}
