package journal

import (
	"testing"

	"golang.org/x/mod/sumdb/tlog"
)

func TestTheTreeIsThatOfTheGoChecksumDatabase(t *testing.T) {
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	tree := &Tree{}
	for n := range int64(300) {
		leaf := []byte{byte(n), byte(n >> 8)}
		more, _ := tlog.StoredHashes(n, leaf, reader)
		stored = append(stored, more...)
		tree = resume(tree.Size, tree.Peaks())
		tree.Add(leaf)
		if want, err := tlog.TreeHash(n+1, reader); err != nil || tree.Root() != want.String() {
			t.Fatalf("size %d: got %s, want %s, %v", n+1, tree.Root(), want, err)
		}
	}
}
