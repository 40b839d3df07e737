// Package server wires a rota server together and runs it.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"rota/api"
	"rota/internal/dispatch"
	"rota/internal/httpapi"
	"rota/internal/local"
	"rota/internal/mcpserver"
	"rota/internal/service"
	"rota/internal/store"
	"rota/internal/version"
)

// The defaults of Config.
const (
	DefaultListen    = "127.0.0.1:7682"
	DefaultRateLimit = 50
)

// Config says how to serve.
type Config struct {
	Home      local.Home
	Listen    string // "" is DefaultListen, or any free port if that is taken
	DB        string // a PostgreSQL URL or "sqlite"; "" is whichever the home last used
	PublicURL string
	RateLimit int
	// WebhookAllow holds the private address ranges, as CIDRs, that webhooks may reach.
	WebhookAllow []string
	Auto         bool             // a command started it
	Clock        func() time.Time // nil for the real time
}

// Server is a running server.
type Server struct {
	URL        string // where it listens
	Dispatcher *dispatch.Dispatcher

	config    Config
	store     *store.Store
	handlers  service.Handlers
	mux       *http.ServeMux
	metrics   *metrics.Set
	startedAt time.Time
	stopping  context.Context
	stop      context.CancelFunc
	undo      []func() // run last to first
}

// parts add routes, operations and background work before the server answers.
// Each registers itself in its own file.
var parts []func(*Server) error

// Start returns once the server answers. It runs until ctx ends or it is asked
// to stop; then Wait finishes the calls under way.
func Start(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config, metrics: metrics.NewSet(), startedAt: time.Now().UTC()}
	s.stopping, s.stop = context.WithCancel(ctx)
	if err := s.start(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// QueryPlans is Store.QueryPlans.
func (s *Server) QueryPlans(ctx context.Context) (map[string]store.Plan, error) {
	return s.store.QueryPlans(ctx)
}

// Wait returns when the server has stopped.
func (s *Server) Wait() {
	<-s.stopping.Done()
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
	s.undo = nil
}

// Close stops the server and waits for it.
func (s *Server) Close() {
	s.stop()
	s.Wait()
}

func (s *Server) onStop(undo func()) { s.undo = append(s.undo, undo) }

func (s *Server) start(ctx context.Context) error {
	public, err := parsePublicURL(s.config.PublicURL)
	if err != nil {
		return err
	}
	// Listening comes first, so that a server that cannot listen makes no store.
	tcp, socket, err := s.listen(ctx)
	if err != nil {
		return err
	}
	if err := s.openStore(ctx, socket != nil); err != nil {
		return err
	}
	s.handlers, s.mux = service.All(), http.NewServeMux()
	options := dispatch.Options{Handlers: s.handlers, RateLimit: s.config.RateLimit, Metrics: s.metrics, SteppedClock: s.config.Clock != nil}
	loopback := tcp.Addr().(*net.TCPAddr).IP.IsLoopback()
	if loopback && s.config.PublicURL == "" {
		options.Machine = local.Machine()
	}
	if s.Dispatcher, err = dispatch.New(ctx, s.store, options); err != nil {
		return err
	}
	s.background(s.Dispatcher.RunTimers)
	s.background(s.Dispatcher.StoreContext)

	httpapi.Mount(s.mux, s.Dispatcher)
	s.mux.Handle("/mcp", mcpserver.HTTP(s.Dispatcher.Do))
	for _, install := range parts {
		if err := install(s); err != nil {
			return err
		}
	}
	s.serve(httpapi.Guard(s.mux, public, loopback), tcp, socket)
	slog.Info("serving", "url", s.URL, "database", s.store.Database(), "version", version.String())
	if socket == nil {
		return nil
	}
	s.onStop(func() { _ = s.config.Home.Withdraw() })
	return s.config.Home.Announce(local.Record{PID: os.Getpid(), Socket: socket.Addr().String(), URL: s.URL, Build: version.This(), Auto: s.config.Auto})
}

// background runs work until the calls under way have been answered.
func (s *Server) background(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	s.onStop(func() { cancel(); running.Wait() })
}

func (s *Server) serve(handler http.Handler, listeners ...net.Listener) {
	web := &http.Server{Handler: httpapi.Pace(handler), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: api.SmallRequest}
	for _, l := range listeners {
		if l == nil {
			continue
		}
		go func() {
			if err := web.Serve(httpapi.Impatient(l)); !errors.Is(err, http.ErrServerClosed) {
				slog.Error("cannot accept connections", "error", err)
				s.stop()
			}
		}()
	}
	s.onStop(func() {
		s.Dispatcher.EndWaits()
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		if web.Shutdown(ctx) != nil {
			_ = web.Close()
		}
	})
}

// address is where others reach the server.
func (s *Server) address() string { return strings.TrimSuffix(cmp.Or(s.config.PublicURL, s.URL), "/") }

func parsePublicURL(address string) (*url.URL, error) {
	if address == "" {
		return nil, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("--public-url must be like https://rota.example.com, not %q", address)
	}
	return u, nil
}
