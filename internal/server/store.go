package server

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/signing"
	"rota/internal/local"
	"rota/internal/store"
)

const sqlite = "sqlite"

// openStore opens the database and makes sure that it has a key and an owner. The
// home's own server remembers its database, so that a command never starts a second one.
func (s *Server) openStore(ctx context.Context, ownsHome bool) (err error) {
	home := s.config.Home
	source := cmp.Or(s.config.DB, home.Read(local.DatabaseURLFile), sqlite)
	switch {
	case source == sqlite:
		source = home.Path(local.DatabaseFile)
		if err := createPrivate(source); err != nil {
			return err
		}
	case !store.IsPostgres(source):
		return errors.New("--db takes a postgres:// URL or the word sqlite; ROTA_HOME says where SQLite's file is")
	}
	if s.store, err = store.Open(ctx, source, s.config.Clock); errors.Is(err, store.ErrUnreachable) {
		return api.Errorf(api.StartFailed, "%s", strings.Join(strings.Fields(err.Error()), " ")).
			WithFix("Check that PostgreSQL runs, and the URL's user, password and database. createdb makes a database.")
	} else if err != nil {
		return err
	}
	s.onStop(s.store.Close)

	if !ownsHome {
		return s.checkSameServer(ctx)
	}
	stored, issued := home.Read(local.OwnerTokenFile), ""
	err = s.store.Write(ctx, store.ServerWide, func(tx *store.Tx) error {
		signing.Ensure(tx)
		issued = identity.EnsureOwner(tx, ownerHandle(), stored)
		return nil
	})
	if err == nil && issued != "" {
		err = home.Write(local.OwnerTokenFile, issued)
	}
	switch {
	case err != nil:
		return err
	case store.IsPostgres(source):
		return home.Write(local.DatabaseURLFile, source)
	}
	return home.Remove(local.DatabaseURLFile)
}

// checkSameServer refuses a further node in a home whose server has another
// database. Commands would go on using that one, and this one have no owner.
func (s *Server) checkSameServer(ctx context.Context) error {
	if err := s.config.Home.AwaitServer(ctx); err != nil {
		return err
	}
	return s.store.Read(ctx, store.ServerWide, func(tx *store.Tx) error {
		if _, _, known := identity.Authenticate(tx, s.config.Home.Read(local.OwnerTokenFile)); !known {
			return s.homeIsTaken()
		}
		return nil
	})
}

// createPrivate sets the mode that SQLite then gives its other files too.
func createPrivate(path string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// ownerHandle is the OS user's name, as far as a handle can hold it.
func ownerHandle() string {
	name := os.Getenv("USER")
	if u, err := user.Current(); err == nil {
		name = u.Username[strings.LastIndex(u.Username, `\`)+1:] // without a Windows domain
	}
	if name = core.NameFrom(name); identity.CheckHandle("", name) != nil {
		return "owner"
	}
	return name
}
