package render

import (
	"fmt"
	"reflect"

	"rota/api"
	"rota/internal/input"
)

func init() {
	show(api.SpaceCreate, func(t *Text, out api.SpaceOut) { t.spaceHeading(&out.Space) })
	show(api.SpaceGet, (*Text).space)
	show(api.SpaceSet, (*Text).space)
	show(api.SpaceList, func(t *Text, page api.List[api.Space]) {
		list(t, page, "spaces", func(s api.Space) { t.Row(api.Quote{Text: s.Title}, s.Name, s.Visibility, "owned by "+s.Owner) })
	})
	show(api.MemberAdd, func(t *Text, out api.MemberOut) { t.Line("%s is now %s.", who(out.Member.Identity), out.Member.Role) })
	show(api.MemberRemove, func(t *Text, out api.MemberOut) { t.Line("%s is no longer a member.", out.Member.Handle) })
	show(api.MemberList, func(t *Text, page api.List[api.Member]) { list(t, page, "members", t.memberRow) })
}

func (t *Text) spaceHeading(s *api.Space) {
	t.Heading("The space %s is %s and owned by %s.", s.Name, s.Visibility, s.Owner)
	t.Quote("Title, set by a person", api.Quote{Text: s.Title})
	t.Line("%s", ReviewRule(*s.Settings.ReviewPolicy, s.Settings.ChecksNeeded()))
}

func (t *Text) space(out api.SpaceOut) {
	t.spaceHeading(&out.Space)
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

func (t *Text) memberRow(m api.Member) {
	seen := "never seen"
	if !m.SeenAt.IsZero() {
		seen = "seen " + t.when(m.SeenAt)
	}
	t.Row(api.Quote{}, who(m.Identity), string(m.Role), seen)
}
