package render

import (
	"cmp"

	"rota/api"
)

func init() {
	show(api.MemberGet, func(t *Text, out api.MemberOut) {
		out.Member.Role = cmp.Or(out.Member.Role, "no longer a member")
		t.memberRow(out.Member)
	})
}
