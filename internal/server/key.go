package server

import (
	"slices"

	"rota/internal/core/signing"
	"rota/internal/store"
)

// The key comes first, since other parts sign with it.
func init() { parts = slices.Insert(parts, 0, (*Server).ensureKey) }

func (s *Server) ensureKey() error {
	return s.store.Write(s.stopping, store.ServerWide, func(tx *store.Tx) error {
		signing.Ensure(tx)
		return nil
	})
}
