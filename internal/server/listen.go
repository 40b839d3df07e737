package server

import (
	"cmp"
	"context"
	"errors"
	"net"
	"time"

	"github.com/gofrs/flock"

	"rota/api"
	"rota/internal/local"
	"rota/internal/store"
)

// listen opens the port and, for the home's own server, the socket. Further
// PostgreSQL nodes can share a home; they have no socket.
func (s *Server) listen(ctx context.Context) (tcp, socket net.Listener, err error) {
	home := s.config.Home
	if err := home.Create(); err != nil {
		return nil, nil, err
	}
	// A command that checks the lock holds it for a moment.
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	lock := flock.New(home.Path(local.ServerLockFile))
	locked, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	switch {
	case locked:
		s.onStop(func() { _ = lock.Close() })
		var remove func()
		if socket, remove, err = home.Listen(); err != nil {
			return nil, nil, err
		}
		s.onStop(func() { _ = socket.Close(); remove() })
	case !errors.Is(err, context.DeadlineExceeded):
		return nil, nil, err
	case s.config.Auto || !store.IsPostgres(s.config.DB):
		return nil, nil, s.homeIsTaken()
	}

	tcp, err = net.Listen("tcp", cmp.Or(s.config.Listen, DefaultListen))
	if err != nil && s.config.Listen == "" {
		tcp, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, nil, err
	}
	s.onStop(func() { _ = tcp.Close() })
	address := *tcp.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	s.URL = "http://" + address.String()
	return tcp, socket, nil
}

func (s *Server) homeIsTaken() error {
	return api.Errorf(api.StartFailed, "a server already runs for %s", s.config.Home).WithFix("End it with `rota stop`, or use another ROTA_HOME.")
}
