package export

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/journal"
	"rota/internal/core/signing"
	"rota/internal/core/space"
	"rota/internal/store"
)

// Write exports the call's space, as far as its caller may read it.
func Write(c *core.Call, to io.Writer) error {
	tables, err := exported()
	if err != nil {
		return err
	}
	w, named, signer := &writer{out: bufio.NewWriterSize(to, 1<<16)}, handles{}, signing.NewSigner(c.Tx)
	w.add(typeHeader, header{
		Format: format, Space: space.Stored(c), ExportedAt: c.Now, ExportedBy: c.Me(), Key: signer.PublicKey, Checkpoint: journal.Present(c).Note,
	})
	named.addSpace(c.Info.Space)
	for _, t := range tables {
		condition, args := readable(c, t.Name)
		row := map[string]any{}
		err := c.Walk(t, condition, args, func(values []any) error {
			for i := 1; i < len(values); i++ {
				row[t.Columns[i]] = values[i]
			}
			detach(c, t.Name, row)
			named.addRow(row)
			w.add(t.Name, row)
			return w.err
		})
		if err != nil {
			return err
		}
	}
	for _, i := range identities(c.Tx, named) {
		i.ServerOwner = false
		w.add(typeIdentity, i)
	}
	w.add(typeSeal, seal{signer.Note(fmt.Sprintf(sealText, c.Info.Name, w.last.N, w.last.Sum))})
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

// identities looks up those of the handles that exist, and the people who answer for them.
func identities(tx *store.Tx, named handles) []api.Identity {
	found := identity.FindAll(tx, slices.Collect(maps.Keys(named)))
	all := maps.Clone(named)
	for _, i := range found {
		all[i.Answerable()] = true
	}
	return identity.FindAll(tx, slices.Collect(maps.Keys(all)))
}

type writer struct {
	out  *bufio.Writer
	last record
	err  error // the first, after which nothing is written
}

func (w *writer) add(recordType string, data any) {
	r := record{N: w.last.N + 1, Type: recordType}
	if w.err == nil {
		r.Data, w.err = json.Marshal(data, json.Deterministic(true))
	}
	if w.err == nil {
		r.Sum, w.err = r.chain(w.last.Sum)
	}
	if w.err == nil {
		_, w.err = fmt.Fprintf(w.out, `{"n":%d,"type":%q,"data":%s,"sum":%q}`+"\n", r.N, r.Type, []byte(r.Data), r.Sum)
	}
	w.last = r
}
