package export

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/signing"
)

// Trust is what the checker knows from elsewhere. Without it, a file shows only
// that it is as the key that it names signed it.
type Trust struct {
	Key        string          // must have signed the file
	Checkpoint *api.Checkpoint // must be of an earlier state of the same journal
}

// Verify checks an export in one pass, and names its first fault.
func Verify(file io.Reader, trust Trust) (api.Verified, error) {
	v, committed := &verifier{reader: newReader(file), trust: trust}, newTexts()
	v.onEvent = committed.noteEvent
	verified, err := v.run(func(r record) error {
		if why := committed.checkRow(r); why != "" {
			return v.altered(r, why)
		}
		return nil
	})
	if name, event := committed.firstAbsent(); err == nil && event > 0 {
		err = v.fault(missing, event+1, int(event+1), "records %.90q, which is missing from the file", name)
	}
	return verified, err
}

type verifier struct {
	*reader
	trust   Trust
	onEvent func(event)
	header  header
	root    string // that the header's checkpoint signs

	tree      journal.Tree
	lastEvent []byte
	// peaks holds the tree at each size that a stored checkpoint can have.
	peaks map[int64]treeState
}

type treeState struct {
	root  string
	peaks []byte
}

// run also gives each row and identity to visit, before the seal is checked.
func (v *verifier) run(visit func(record) error) (api.Verified, error) {
	if err := v.readHeader(); err != nil {
		return api.Verified{}, err
	}
	for {
		before := v.last
		r, err := v.next()
		switch {
		case err != nil:
		case r.Type == tableEvents || v.tree.Size < v.events:
			err = v.checkEvent(r)
		case r.Type == tableCheckpoints:
			err = v.checkCheckpoint(r)
		case r.Type == typeSeal:
			return api.Verified{
				Space: v.header.Space.Name, ExportedAt: v.header.ExportedAt, ExportedBy: v.header.ExportedBy,
				Records: r.N, Events: v.events, Root: v.root, Key: v.header.Key,
			}, v.checkSeal(r, before)
		}
		if err == nil {
			err = visit(r)
		}
		if err != nil {
			return api.Verified{}, err
		}
	}
}

func (v *verifier) readHeader() error {
	r, err := v.next()
	if err != nil {
		return err
	}
	h := &v.header
	if r.Type != typeHeader || json.Unmarshal(r.Data, h) != nil || cmp.Or(core.CheckName("", h.Space.Name), core.CheckName("", h.ExportedBy)) != nil {
		return notAnExport()
	}
	if h.Format != format {
		return api.Errorf(api.Invalid, "the file has the format %.40q, and this rota reads %s", h.Format, format).WithFix("Install a newer rota.")
	}
	if v.events, v.root, err = journal.OpenCheckpoint(h.Checkpoint, h.Key); err != nil {
		return v.fault(unsigned, r.N, v.line, "was altered: it holds a checkpoint, and %v", err)
	}
	if v.trust.Key != "" && v.trust.Key != h.Key {
		return untrusted("the file was signed by another key: %s", h.Key)
	}
	if held := v.trust.Checkpoint; held != nil {
		if size, root, err := journal.OpenCheckpoint(held.Note, held.Key); err != nil || size != held.Size || root != held.Root {
			return api.Errorf(api.Invalid, "the checkpoint is not as its server signed it").WithFix("Give the unchanged output of rota checkpoint get --json.")
		}
		if held.Size > v.events {
			return untrusted("the journal has %d events, and had %d at the checkpoint", v.events, held.Size)
		}
	}
	return nil
}

func untrusted(format string, args ...any) error {
	return api.Errorf(api.Corrupt, format, args...).With("fault", unsigned).
		WithFix("Check that the file is of the same space and server, and is the later of the two. If it is, do not rely on it.")
}

// event is a row of the journal's table.
type event struct {
	Seq     int64  `json:"seq"`
	Type    string `json:"type"`
	At      int64  `json:"at"`
	Actor   string `json:"actor"`
	Subject string `json:"subject"`
	Facts   string `json:"facts"`
	Salt    []byte `json:"salt"`
	Digest  []byte `json:"digest"`
	Hash    []byte `json:"hash"`
}

// checkEvent finds what was changed in the store, or in a file whose sums were made anew.
func (v *verifier) checkEvent(r record) error {
	var e event
	if r.Type != tableEvents || json.Unmarshal(r.Data, &e) != nil || e.Seq > v.tree.Size+1 {
		return v.fault(missing, r.N, v.line, "is missing: line %d holds something else", v.line)
	}
	chained := journal.Record{Seq: e.Seq, At: time.UnixMicro(e.At), Type: e.Type, Actor: e.Actor, Subject: e.Subject, Facts: e.Facts, Digest: e.Digest}
	if e.Seq != v.tree.Size+1 || e.Seq > v.events || !bytes.Equal(e.Hash, chained.Chain(v.lastEvent)) {
		return v.altered(r, "it breaks the journal's chain")
	}
	if v.lastEvent = e.Hash; v.onEvent != nil {
		v.onEvent(e)
	}
	v.tree.Add(e.Hash)
	if v.tree.Size%journal.CheckpointEvery == 0 {
		if v.peaks == nil {
			v.peaks = map[int64]treeState{}
		}
		v.peaks[v.tree.Size] = treeState{v.tree.Root(), v.tree.Peaks()}
	}
	if held := v.trust.Checkpoint; held != nil && held.Size == v.tree.Size && held.Root != v.tree.Root() {
		return untrusted("the journal's first %d events are not those of the checkpoint", held.Size)
	}
	if v.tree.Size == v.events && v.tree.Root() != v.root {
		return v.altered(r, "the journal that ends with it is not the one that was signed")
	}
	return nil
}

func (v *verifier) checkCheckpoint(r record) error {
	var stored struct {
		Size  int64  `json:"size"`
		Key   string `json:"key"`
		Note  string `json:"note"`
		Peaks []byte `json:"peaks"`
	}
	_ = json.Unmarshal(r.Data, &stored) // a malformed one then has no signature
	size, root, err := journal.OpenCheckpoint(stored.Note, stored.Key)
	if then := v.peaks[size]; err != nil || size != stored.Size || root != then.root || !bytes.Equal(stored.Peaks, then.peaks) {
		return v.altered(r, fmt.Sprintf("it does not sign the journal's first %d events as they now are", stored.Size))
	}
	return nil
}

func (v *verifier) checkSeal(r, before record) error {
	var s seal
	_ = json.Unmarshal(r.Data, &s) // a malformed one then has no signature
	if text, err := signing.Open(s.Note, v.header.Key); err != nil || text != fmt.Sprintf(sealText, v.header.Space.Name, before.N, before.Sum) {
		return v.fault(unsigned, r.N, v.line, "is the seal, and does not sign the records before it: they were altered and their sums made anew")
	}
	if v.scan() {
		return v.fault(altered, r.N+1, v.line, "was added after the seal, on line %d", v.line)
	}
	return v.failure()
}
