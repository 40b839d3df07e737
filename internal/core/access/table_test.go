package access_test

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

// The spaces of the table. Each has the same members.
const (
	private  = "private"
	asking   = "asking" // private, and takes requests
	public   = "public"
	open     = "open"
	archived = "archived" // and private
	nowhere  = "nowhere"  // does not exist
)

var spaces = []string{private, asking, public, open, archived, nowhere}

// caller is one row of the table: credentials, and what is true of them.
type caller struct {
	name string
	api.Credentials
	role                                       api.Role
	person, serverOwner, unnamed, blocked, bad bool
	onlyReads, onlyTasks, onlyElsewhere        bool
}

func callers(team *Team) []caller {
	all := []caller{
		{name: "anonymous"},
		{name: "the owner", Credentials: team.Owner.Credentials, role: api.Owner, person: true, serverOwner: true},
		{name: "an unnamed writer", Credentials: api.Credentials{Token: team.Owner.Token, As: api.AsUnnamed}, role: api.Writer, unnamed: true},
		{name: "an agent by its operator's token", Credentials: api.Credentials{Token: team.Owner.Token, As: "named"}, role: api.Writer},
	}
	add := func(m *Member, c caller) *Member {
		c.name, c.Credentials = m.Handle, m.Credentials
		all = append(all, c)
		return m
	}
	for _, role := range []api.Role{"", api.Reader, api.Writer, api.Coordinator, api.Admin} {
		add(team.Person("person-"+string(role), ""), caller{role: role, person: true})
		add(team.Agent("agent-"+string(role), ""), caller{role: role})
	}
	troll := add(team.Person("blocked", ""), caller{person: true, blocked: true})
	add(troll.Agent("of-blocked", ""), caller{blocked: true})
	add(team.Agent("blocked-agent", ""), caller{blocked: true})
	add(add(team.Person("removed", ""), caller{person: true}).Agent("of-removed", ""), caller{})

	for _, name := range spaces[:len(spaces)-1] {
		in := map[string]api.SpaceCreateIn{
			asking: {JoinPolicy: api.JoinByRequest}, public: {Visibility: api.Public}, open: {Visibility: api.Public, JoinPolicy: api.JoinOpen},
		}[name]
		in.Name = name
		Do(team.Owner, api.SpaceCreate, in)
		team.Owner.Space = name
		for _, c := range all[4:] {
			if c.role != "" || c.name == "blocked" || strings.HasSuffix(c.name, "removed") {
				Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: c.name, Role: c.role})
			}
		}
		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "removed"})
		Do(team.Owner, api.MemberBlock, api.BlockIn{Handle: "blocked"})
		Do(team.Owner, api.MemberBlock, api.BlockIn{Handle: "blocked-agent"})
		if name == archived {
			Do(team.Owner, api.SpaceArchive, api.None{})
		}
	}

	scoped := func(c caller, in api.TokenCreateIn) api.NewTokenOut {
		out := Do(team.Owner, api.TokenCreate, in)
		c.Token, c.role, c.person, c.serverOwner = out.Token, api.Owner, true, true
		all = append(all, c)
		return out
	}
	scoped(caller{name: "a token that reads", onlyReads: true}, api.TokenCreateIn{Scopes: []string{"read"}})
	scoped(caller{name: "a token for tasks", onlyTasks: true}, api.TokenCreateIn{Scopes: []string{"task.*"}})
	scoped(caller{name: "a token for another space", onlyElsewhere: true}, api.TokenCreateIn{Spaces: []string{SpaceName}})
	Do(team.Owner, api.TokenRevoke, api.TokenIn{ID: scoped(caller{name: "a revoked token", bad: true}, api.TokenCreateIn{}).TokenID})
	return all
}

// admitted stands for any answer that comes after authorization.
const admitted api.Code = "admitted"

// safeWhenArchived are the writes above a reader's that an archived space takes.
var safeWhenArchived = []string{
	"space.unarchive", "space.change", "space.transfer", "member.remove", "member.block", "invite.revoke", "grant.revoke",
	"post.hide", "task.delete", "doc.erase", "attachment.erase",
}

// expected is the access table, as the documentation words it.
func expected(op *api.Spec, c caller, space string) api.Code {
	isPublic, isMember := space == public || space == open, c.role != "" && space != nowhere
	forAnyone := op.Who == api.Anyone || op.Role == api.Reader && op.Who == "" && !op.Write && isPublic
	mayAsk := op.Who == api.Applicants && !c.blocked && (isPublic || space == asking || isMember)
	mayPost := op.Who == api.Posters && !c.blocked && space == open
	for _, rule := range []struct {
		applies bool
		answer  api.Code
	}{
		{c.bad || c.Token == "" && !forAnyone, api.Unauthenticated},
		{c.onlyReads && op.Write || c.onlyTasks && !strings.HasPrefix(op.Name, "task."), api.Denied},
		{op.InSpace() && (c.onlyElsewhere || !isMember && !isPublic && !mayAsk), api.NotFound},
		{op.Who == api.ServerOwner && !c.serverOwner, api.Denied},
		{op.Who == api.People && !c.person, api.HumanOnly},
		{!op.InSpace() || forAnyone, admitted},
		{!c.role.AtLeast(op.Role) && !mayAsk && !mayPost, api.Denied},
		{op.Who == api.Named && c.unnamed, api.NameRequired},
		{space == archived && op.Write && (op.Role != api.Reader || mayAsk) && !slices.Contains(safeWhenArchived, op.Name), api.SpaceArchived},
	} {
		if rule.applies {
			return rule.answer
		}
	}
	return admitted
}

// probe calls with a field that no operation has. Input is checked after
// authorization, so a caller who is let in hears of that field, and nothing runs.
func probe(team *Team, op *api.Spec, c caller, space string) *api.Error {
	var err error
	if slices.Contains(api.Transfers(), op) {
		m := team.WithToken("")
		m.Credentials, m.Space = c.Credentials, space
		_, err = m.Transfer(op, url.Values{"probe": {"1"}}, nil)
	} else {
		_, err = team.Server.Dispatcher.Do(team.Context(), api.Request{Credentials: c.Credentials, Operation: op.Name, Space: space, Input: []byte(`{"probe":1}`)})
	}
	refusal, refused := errors.AsType[*api.Error](err)
	if !refused || refusal.Fix == "" {
		team.Fatalf("%s by %s in %s: want a refusal with a fix, got %v", op.Name, c.name, space, err)
	}
	if refusal.Code == api.Invalid && refusal.Details["field"] == "probe" {
		refusal.Code = admitted
	}
	return refusal
}

// oneOfEachKind is enough for the second database, which only looks the caller up.
func oneOfEachKind(ops []*api.Spec) []*api.Spec {
	seen := map[string]bool{}
	return slices.DeleteFunc(ops, func(op *api.Spec) bool {
		kind := fmt.Sprint(op.Role, op.Who, op.Write)
		repeat := seen[kind]
		seen[kind] = true
		return repeat
	})
}

func TestTheAccessTable(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ops := append(api.Operations(), api.Transfers()...)
		if team.Config.DB != "sqlite" {
			ops = oneOfEachKind(ops)
		}
		for _, c := range callers(team) {
			for _, op := range ops {
				where := spaces
				if !op.InSpace() {
					where = []string{private}
				}
				heard := map[string]string{}
				for _, space := range where {
					got, want := probe(team, op, c, space), expected(op, c, space)
					if got.Code != want {
						t.Fatalf("%s by %s in the space %s: want %s, got %v", op.Name, c.name, space, want, got)
					}
					heard[space] = strings.NewReplacer(`"`+space+`"`, "NAME", "space:"+space, "NAME").Replace(fmt.Sprint(*got))
				}
				if op.InSpace() && c.role == "" && (heard[private] != heard[nowhere] || heard[archived] != heard[nowhere]) {
					t.Fatalf("%s tells %s that a private space exists: %v", op.Name, c.name, heard)
				}
			}
		}
	})
}

// The table follows the declarations, so these pin the ones that must not slip.
func TestDeclarationsKeepTheAuthorityWithPeople(t *testing.T) {
	for _, op := range append(api.Operations(), api.Transfers()...) {
		group, _, _ := strings.Cut(op.Name, ".")
		for wrong, is := range map[string]bool{
			"needs no token":                   op.Who == api.Anyone && (op.InSpace() || op.Write && op.Name != "invite.accept" && op.Name != "browser.signin"),
			"is open to outsiders":             op.Who == api.Applicants && op.Name != "space.join" || op.Who == api.Posters && (group == "task" || group == "gate"),
			"shows a secret to a plain read":   op.Secret && !op.Write,
			"lets a writer manage members":     op.Write && op.InSpace() && slices.Contains([]string{"member", "invite", "request", "steward", "contact"}, group) && !op.Role.AtLeast(api.Admin),
			"lets an agent hand out authority": (op.Write && group == "grant" || op.Role == api.Owner) && op.Who != api.People,
			"shows outsiders what is members'": op.InSpace() && op.Role == api.Reader && op.Who == "" && !op.Write &&
				slices.Contains([]string{"inbox", "contact", "invite", "request", "session", "subscription", "forge", "runner"}, group),
		} {
			if is {
				t.Errorf("%s %s", op.Name, wrong)
			}
		}
	}
}
