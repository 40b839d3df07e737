package export

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/search"
	"rota/internal/core/space"
	"rota/internal/input"
	"rota/internal/service"
	"rota/internal/store"
)

// restoration loads an export in many short writes, under an id that no space
// has yet. Only the last write makes the space and its identities exist.
type restoration struct {
	store  *store.Store
	caller core.Caller
	in     *api.RestoreIn
	tables map[string]*loader

	id     int64
	space  api.Space
	from   api.Verified
	roster roster
}

// Restore verifies an export and loads it as a new space, all or nothing.
func Restore(ctx context.Context, s *store.Store, caller core.Caller, file io.ReadSeeker, in *api.RestoreIn) (out api.RestoreOut, err error) {
	r := &restoration{store: s, caller: caller, in: in}
	if r.tables, err = loaders(); err != nil {
		return out, err
	}
	if err := r.survey(file); err != nil {
		return out, err
	}
	if err := r.serverWide(ctx, r.begin); err != nil {
		return out, err
	}
	if err = r.load(ctx, file); err == nil {
		err = r.index(ctx)
	}
	if err == nil {
		err = r.serverWide(ctx, func(c *core.Call) (err error) {
			out, err = r.publish(c)
			return err
		})
	}
	if errors.Is(err, store.ErrMalformed) {
		err = api.Errorf(api.Invalid, "the file is sealed, but rota did not write it: %v", err).WithFix("Export the space again.")
	}
	if err != nil {
		return api.RestoreOut{}, errors.Join(err, discard(context.WithoutCancel(ctx), s, r.id))
	}
	return out, nil
}

func (r *restoration) serverWide(ctx context.Context, rule func(*core.Call) error) error {
	return r.store.Write(ctx, store.ServerWide, func(tx *store.Tx) error { return rule(&core.Call{Tx: tx, Caller: r.caller}) })
}

// survey reads the whole file before anything is written. A fault in the file
// is reported before a row that does not fit this server. Texts are not compared
// with the journal, which would take memory for each.
func (r *restoration) survey(file io.Reader) (err error) {
	v := &verifier{reader: newReader(file), trust: Trust{Key: r.in.Key}}
	r.roster = roster{named: handles{}, declared: map[string]api.Identity{}}
	var misfit error
	r.from, err = v.run(func(rec record) error {
		if misfit == nil {
			misfit = r.note(rec)
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.space = v.header.Space
	r.space.Name = cmp.Or(r.in.Name, r.space.Name)
	r.roster.named.addSpace(r.space)
	created := api.SpaceCreateIn{Name: r.space.Name, Title: r.space.Title, Visibility: cmp.Or(r.space.Visibility, "none"), JoinPolicy: cmp.Or(r.space.JoinPolicy, "none")}
	return cmp.Or(misfit, acceptable(api.SpaceCreate, created), acceptable(api.SpaceSet, r.space.Settings), space.CheckOpenness(r.space), r.roster.check(r.space.Owner))
}

// acceptable holds a value from the file to the limits of an operation's input.
func acceptable[In, Out any](op api.Op[In, Out], in In) error {
	var values input.Values
	encoded, err := json.Marshal(in)
	if err == nil {
		values, err = input.Parse(encoded)
	}
	if err == nil {
		_, err = input.Bind(op.Spec, values, input.Strict)
	}
	return err
}

func (r *restoration) note(rec record) error {
	if rec.Type == typeIdentity {
		var i api.Identity
		if json.Unmarshal(rec.Data, &i) != nil {
			return misfit(rec, "it is not an identity")
		}
		r.roster.declared[i.Handle] = i
		return nil
	}
	row, err := r.tables[rec.Type].decode(rec)
	if r.roster.named.addRow(row); err == nil && rec.Type == "members" {
		r.roster.members = append(r.roster.members, row["handle"].(string))
	}
	return err
}

// clear refuses a restore that would collide with what the server has. It
// returns the identities that are new to it.
func (r *restoration) clear(c *core.Call) ([]api.Identity, error) {
	if err := space.CheckNew(c, r.space.Name); err != nil {
		if refusal, _ := errors.AsType[*api.Error](err); refusal.Code == api.Exists {
			return nil, refusal.WithFix("A restore never changes an existing space. Give the new one another name with --name.")
		}
		return nil, err
	}
	return r.roster.newcomers(c, r.from.Key, r.in.Same)
}

func (r *restoration) begin(c *core.Call) error {
	_, err := r.clear(c)
	if err == nil {
		r.id = space.NewID(c.Tx)
		c.Exec(`INSERT INTO restores (id, started_at) VALUES (?, ?)`, r.id, c.Now)
	}
	return err
}

// index makes the loaded text searchable.
func (r *restoration) index(ctx context.Context) error {
	info := &core.Space{Space: r.space}
	for _, index := range service.Indexers() {
		for after, last := int64(0), int64(-1); last != 0; after = last {
			err := r.store.Write(ctx, r.id, func(tx *store.Tx) error {
				last = index(&core.Call{Tx: tx, Info: info}, after)
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *restoration) publish(c *core.Call) (api.RestoreOut, error) {
	newcomers, err := r.clear(c)
	if err != nil {
		return api.RestoreOut{}, err
	}
	if !c.Get(`SELECT 1 FROM restores WHERE id = ?`, r.id).Scan() {
		return api.RestoreOut{}, api.Errorf(api.Unavailable, "the restore took so long that it was abandoned").WithFix("Repeat it.")
	}
	c.Exec(`DELETE FROM restores WHERE id = ?`, r.id)
	for _, i := range newcomers {
		identity.Add(c.Tx, i)
	}
	space.Insert(c.Tx, r.id, r.space)
	within := space.Enter(c, r.id)
	attach(within)
	return api.RestoreOut{Space: within.Info.Space, From: r.from, Created: newcomers}, nil
}

// abandonedAfter is longer than any restore takes; until then, it may be another node's.
const abandonedAfter = 24 * time.Hour

// DiscardAbandoned erases what restores left behind when their server was killed.
func DiscardAbandoned(ctx context.Context, s *store.Store) error {
	var ids []int64
	err := s.Read(ctx, store.ServerWide, func(tx *store.Tx) error {
		ids = store.Column[int64](tx, `SELECT id FROM restores WHERE started_at < ?`, tx.Now.Add(-abandonedAfter))
		return nil
	})
	for _, id := range ids {
		err = errors.Join(err, discard(ctx, s, id))
	}
	return err
}

// discard spares a space whose last write was committed after all.
func discard(ctx context.Context, s *store.Store, id int64) error {
	tables, err := exported()
	if err != nil {
		return err
	}
	return s.Write(ctx, store.ServerWide, func(tx *store.Tx) error {
		if tx.Get(`SELECT 1 FROM restores WHERE id = ?`, id).Scan() {
			for _, t := range tables {
				tx.Exec(`DELETE FROM `+t.Name+` WHERE space = ?`, id)
			}
			search.Clear(&core.Call{Tx: tx.In(id)})
			tx.Exec(`DELETE FROM restores WHERE id = ?`, id)
		}
		return nil
	})
}
