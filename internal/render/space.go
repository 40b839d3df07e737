package render

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"rota/api"
	"rota/internal/input"
)

func init() {
	show(api.SpaceCreate, (*Text).spaceSummary)
	show(api.SpaceGet, (*Text).space)
	show(api.SpaceSet, (*Text).space)
	show(api.SpaceTransfer, (*Text).spaceSummary)
	show(api.StewardAdd, (*Text).spaceSummary)
	show(api.StewardRemove, (*Text).spaceSummary)
	show(api.SpaceChange, (*Text).spaceSummary)
	show(api.SpaceArchive, (*Text).spaceSummary)
	show(api.SpaceUnarchive, (*Text).spaceSummary)
	show(api.SpaceList, func(t *Text, page api.List[api.Space]) {
		list(t, page, "spaces", func(s api.Space) {
			state := s.Visibility
			if !s.ArchivedAt.IsZero() {
				state += ", archived"
			}
			t.Row(api.Quote{Text: s.Title}, s.Name, state, "owned by "+s.Owner)
		})
	})
	show(api.MemberAdd, (*Text).memberChanged)
	show(api.MemberRemove, (*Text).memberChanged)
	show(api.SpaceLeave, (*Text).memberChanged)
	show(api.MemberBlock, func(t *Text, out api.BlockOut) {
		t.Line("%s is blocked.", who(out.Block.Identity))
		t.agentsToo(out.Agents)
	})
	show(api.MemberUnblock, func(t *Text, out api.BlockOut) {
		t.Line("%s is no longer blocked; `member.add` admits it.", out.Block.Handle)
	})
	show(api.MemberBlocked, func(t *Text, page api.List[api.Block]) {
		list(t, page, "blocked identities", func(b api.Block) { t.Row(b.Reason, who(b.Identity), "since "+t.when(b.At)) })
	})
	show(api.ContactSet, func(t *Text, out api.ContactOut) { t.contactRow(out.Contact) })
	show(api.ContactRemove, func(t *Text, out api.ContactOut) { t.Line("The contact for %s is removed.", out.Contact.Name) })
	show(api.ContactList, func(t *Text, page api.List[api.Contact]) { list(t, page, "contacts", t.contactRow) })
	show(api.MemberGet, func(t *Text, out api.MemberOut) {
		out.Member.Role = cmp.Or(out.Member.Role, "no longer a member")
		t.memberRow(out.Member)
	})
	show(api.MemberList, func(t *Text, page api.List[api.Member]) { list(t, page, "members", t.memberRow) })
}

func (t *Text) spaceSummary(out api.SpaceOut) {
	s := &out.Space
	t.Heading("The space %s is %s and owned by %s.", s.Name, s.Visibility, s.Owner)
	t.Quote("Title, set by a person", api.Quote{Text: s.Title})
	if !s.ArchivedAt.IsZero() {
		t.Line("It was archived %s, and can only be read.", t.when(s.ArchivedAt))
	}
	t.Line("Stewards: %s. Join policy: %s.", cmp.Or(strings.Join(s.Stewards, ", "), "none"), s.JoinPolicy)
	t.Line("%s", ReviewRule(*s.Settings.ReviewPolicy, s.Settings.ChecksNeeded()))
}

func (t *Text) space(out api.SpaceOut) {
	t.spaceSummary(out)
	settings := reflect.ValueOf(out.Space.Settings)
	for i, f := range input.Fields(settings.Type()) {
		switch value := settings.Field(i); {
		case value.IsNil():
		case f.Name == "budget":
			t.Row(api.Quote{Text: value.Elem().String()}, f.Name)
		default:
			t.Row(api.Quote{}, f.Name, fmt.Sprint(value.Elem()))
		}
	}
}

func (t *Text) memberChanged(out api.MemberOut) {
	t.Line("%s is %s.", who(out.Member.Identity), standing(out.Member.Role))
	if out.InvitedBy != "" {
		t.Line("%s. rota counts them as two people.", out.Member.Origin(out.InvitedBy))
	}
	t.agentsToo(out.Agents)
}

func standing(role api.Role) string {
	if role == "" {
		return "no longer a member"
	}
	return "now " + string(role)
}

func (t *Text) agentsToo(agents []string) {
	if len(agents) > 0 {
		t.Line("So are their agents: %s.", strings.Join(agents, ", "))
	}
}

func (t *Text) contactRow(c api.Contact) {
	ask := "ask " + c.Handle
	if c.Left {
		ask = c.Handle + " has left; ask the owner"
	}
	t.Row(c.Note, c.Name, t.cell(ask))
}

func (t *Text) memberRow(m api.Member) {
	seen := "never seen"
	if !m.SeenAt.IsZero() {
		seen = "seen " + t.when(m.SeenAt)
	}
	t.Row(api.Quote{}, who(m.Identity), string(m.Role), string(m.Presence), seen)
}
