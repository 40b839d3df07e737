package rotatest

import (
	"context"
	"log/slog"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/local"
	"rota/internal/server"
)

// SpaceName is the space that a Team starts with.
const SpaceName = "test"

func init() {
	if os.Getenv("ROTA_TEST_LOG") == "" {
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	}
}

// Team is a server in this process, with one private space and its owner.
type Team struct {
	testing.TB
	Server *server.Server
	Config server.Config
	Owner  *Member
	now    atomic.Int64
}

// Each runs test on both databases, with a clock that only Advance moves.
func Each(t *testing.T, test func(t *testing.T, team *Team)) {
	t.Helper()
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) { test(t, NewTeam(t, db)) })
}

// NewTeam starts a server on db. Options can change its configuration, such as
// Clock to nil for the real time.
func NewTeam(t testing.TB, db string, options ...func(*server.Config)) *Team {
	t.Helper()
	team := &Team{TB: t}
	team.now.Store(time.Date(2030, 1, 7, 9, 0, 0, 0, time.UTC).UnixNano())
	team.Config = server.Config{Home: local.Home(t.TempDir()), Listen: "127.0.0.1:0", DB: db, Clock: team.Now}
	for _, option := range options {
		option(&team.Config)
	}
	team.Start()
	t.Cleanup(func() { team.Server.Close() })
	team.Owner = team.WithToken(team.Config.Home.Read(local.OwnerTokenFile))
	team.Owner.Handle = Do(team.Owner, api.Whoami, api.None{}).Identity.Handle
	Do(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: SpaceName})
	return team
}

// Start starts the server again, at the same address, after Server.Close.
func (team *Team) Start() {
	team.Helper()
	s, err := server.Start(context.Background(), team.Config)
	Must(team, err)
	team.Server, team.Config.Listen = s, s.URL[len("http://"):]
}

// Now is the team's clock.
func (team *Team) Now() time.Time { return time.Unix(0, team.now.Load()).UTC() }

// Advance moves the clock. Timers that end take effect with the next call.
func (team *Team) Advance(d time.Duration) { team.now.Add(int64(d)) }

// Member calls the server over HTTP as one identity.
type Member struct {
	*client.Client
	Handle string
	team   *Team
}

// WithToken returns a caller in the team's space; with no token, an anonymous one.
func (team *Team) WithToken(token string) *Member {
	c := client.New(team.Server.URL, token)
	c.Space = SpaceName
	return &Member{Client: c, team: team}
}

// Agent creates an agent of the owner's with a role; with none, an outsider.
func (team *Team) Agent(handle string, role api.Role) *Member {
	team.Helper()
	return team.Owner.Agent(handle, role)
}

// Agent creates an agent that this person answers for.
func (m *Member) Agent(handle string, role api.Role) *Member {
	m.team.Helper()
	return m.team.admit(Do(m, api.AgentCreate, api.IdentityIn{Handle: handle}), role)
}

// Person creates a person with a role; with none, an outsider.
func (team *Team) Person(handle string, role api.Role) *Member {
	team.Helper()
	return team.admit(Do(team.Owner, api.PersonCreate, api.IdentityIn{Handle: handle}), role)
}

func (team *Team) admit(created api.NewTokenOut, role api.Role) *Member {
	team.Helper()
	m := team.WithToken(created.Token)
	if m.Handle = created.Identity.Handle; role != "" {
		Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: m.Handle, Role: role})
	}
	return m
}

// Set changes the space's settings.
func (team *Team) Set(settings api.Settings) {
	team.Helper()
	Do(team.Owner, api.SpaceSet, settings)
}

// Events is the length of the space's journal, which a refused write leaves alone.
func (team *Team) Events() int64 {
	team.Helper()
	return Do(team.Owner, api.EventList, api.EventListIn{Page: api.Page{Limit: 1}}).Total
}

// Try calls an operation.
func Try[In, Out any](m *Member, op api.Op[In, Out], in In) (Out, error) {
	return client.Call(m.team.Context(), m.Client, op, in)
}

// Do calls an operation that must succeed.
func Do[In, Out any](m *Member, op api.Op[In, Out], in In) Out {
	m.team.Helper()
	out, err := Try(m, op, in)
	if err != nil {
		m.team.Fatalf("%s by %s: %v", op.Name, m.Handle, err)
	}
	return out
}

// Refused calls an operation that must be refused with code.
func Refused[In, Out any](m *Member, op api.Op[In, Out], in In, code api.Code) *api.Error {
	m.team.Helper()
	_, err := Try(m, op, in)
	return IsRefusal(m.team, err, code)
}
