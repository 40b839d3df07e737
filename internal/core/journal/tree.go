package journal

import (
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// Tree is an RFC 6962 Merkle tree over events' hashes. It keeps only the roots
// of its complete subtrees, largest first, which is enough to add to it.
type Tree struct {
	Size  int64
	peaks []tlog.Hash
}

// Add appends the next event's hash.
func (t *Tree) Add(eventHash []byte) {
	node := tlog.RecordHash(eventHash)
	for range bits.TrailingZeros64(^uint64(t.Size)) {
		last := len(t.peaks) - 1
		node, t.peaks = tlog.NodeHash(t.peaks[last], node), t.peaks[:last]
	}
	t.peaks = append(t.peaks, node)
	t.Size++
}

// Root is the tree's hash, in base64.
func (t *Tree) Root() string {
	var root tlog.Hash
	for i, peak := range slices.Backward(t.peaks) {
		if i < len(t.peaks)-1 {
			peak = tlog.NodeHash(peak, root)
		}
		root = peak
	}
	return root.String()
}

// Peaks is the tree's state, as it is stored.
func (t *Tree) Peaks() (stored []byte) {
	for _, peak := range t.peaks {
		stored = append(stored, peak[:]...)
	}
	return stored
}

func resume(size int64, peaks []byte) *Tree {
	t := &Tree{Size: size, peaks: make([]tlog.Hash, bits.OnesCount64(uint64(size)))}
	for i := range t.peaks {
		peaks = peaks[copy(t.peaks[i][:], peaks):]
	}
	return t
}
