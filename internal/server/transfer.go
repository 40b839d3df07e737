package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strconv"
	"syscall"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/export"
	"rota/internal/httpapi"
	"rota/internal/store"
)

func init() { parts = append(parts, (*Server).addTransfers) }

// transfer is one request for a whole file. The file passes through a spool on
// disk, so that a slow peer holds no transaction open and memory stays flat.
type transfer struct {
	*Server
	op    *api.Spec
	w     http.ResponseWriter
	r     *http.Request
	spool *os.File
	// An export holds one of the few connections for reads, so exports take turns.
	exporting chan struct{}
}

func (s *Server) addTransfers() error {
	exporting := make(chan struct{}, 1)
	for op, run := range map[*api.Spec]func(*transfer) error{
		api.SpaceExport: (*transfer).export, api.SpaceRestore: (*transfer).restore, api.ServerBackup: (*transfer).backup,
	} {
		s.mux.HandleFunc("/v1/"+op.Name, func(w http.ResponseWriter, r *http.Request) {
			t := &transfer{Server: s, op: op, w: w, r: r, exporting: exporting}
			defer t.removeSpool()
			if err := run(t); err != nil {
				httpapi.Refuse(w, err)
			}
		})
	}
	s.background(func(ctx context.Context) {
		if err := export.DiscardAbandoned(ctx, s.store); err != nil && ctx.Err() == nil {
			slog.Error("cannot discard an abandoned restore", "error", err)
		}
	})
	return nil
}

func (t *transfer) run(view func(*core.Call, any) error, work func() error) error {
	values, err := httpapi.Query(t.r)
	if err != nil {
		return err
	}
	return t.Dispatcher.Transfer(t.r.Context(), t.op, httpapi.Request(t.r, t.op.Name), values, view, work)
}

// fillSpool is called only once the caller is authorized.
func (t *transfer) fillSpool(fill func() error) (err error) {
	if t.spool, err = os.CreateTemp(string(t.config.Home), "transfer-*"); err == nil {
		err = fill()
	}
	if err == nil {
		// Where the system allows it, the file then goes even if the server is killed.
		_ = os.Remove(t.spool.Name())
		_, err = t.spool.Seek(0, io.SeekStart)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return store.ErrFull
	}
	return err
}

func (t *transfer) removeSpool() {
	if t.spool != nil {
		_ = t.spool.Close()
		_ = os.Remove(t.spool.Name())
	}
}

func (t *transfer) send(contentType string) error {
	info, err := t.spool.Stat()
	if err != nil {
		return err
	}
	h := t.w.Header()
	h.Set("Content-Type", contentType)
	h.Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	h.Set("Content-Disposition", "attachment")
	h.Set("Cache-Control", "no-store")
	_, _ = io.Copy(t.w, t.spool)
	return nil
}

func (t *transfer) export() error {
	select {
	case t.exporting <- struct{}{}:
	case <-t.r.Context().Done():
		return t.r.Context().Err()
	}
	err := t.run(func(c *core.Call, _ any) error {
		return t.fillSpool(func() error { return export.Write(c, t.spool) })
	}, nil)
	if <-t.exporting; err != nil {
		return err
	}
	return t.send(api.MediaExport)
}

// backup holds the signing key, every space and every webhook's secret, so the
// scope "read" is not enough for it.
func (t *transfer) backup() error {
	err := t.run(func(c *core.Call, _ any) error { return identity.RefuseScoped(c) }, func() error {
		err := t.fillSpool(func() error { return t.store.Backup(t.r.Context(), t.spool.Name()) })
		if errors.Is(err, store.ErrNotAFile) {
			return api.Errorf(api.Invalid, "this server keeps its data in PostgreSQL").WithFix("Back it up with pg_dump, or one space with rota export.")
		}
		return err
	})
	if err != nil {
		return err
	}
	return t.send(api.MediaBackup)
}

func (t *transfer) restore() error {
	var caller core.Caller
	var in *api.RestoreIn
	return t.run(func(c *core.Call, given any) error {
		caller, in = c.Caller, given.(*api.RestoreIn)
		return identity.RefuseScoped(c)
	}, func() error {
		err := t.fillSpool(func() error {
			_, err := io.Copy(t.spool, t.r.Body)
			return err
		})
		if err != nil {
			return err
		}
		out, err := export.Restore(t.r.Context(), t.store, caller, t.spool, in)
		if err == nil {
			t.w.Header().Set("Content-Type", "application/json")
			_ = json.MarshalWrite(t.w, out)
		}
		return err
	})
}
