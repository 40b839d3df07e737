package forge

import (
	"cmp"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
)

// mark is how far the caller has seen a branch. Keeping it between waits is
// what lets a push between two of them end the second.
type mark struct {
	branch string
	push   int64
	head   string
}

// markOf starts a new mark at the present.
func markOf(c *core.Call, name string) (m mark, err error) {
	if m.branch, err = Branch(name); err != nil {
		return m, err
	}
	if !c.Get(`SELECT push, head FROM push_marks WHERE space = ? AND handle = ? AND branch = ?`, c.Space, c.Me(), m.branch).Scan(&m.push, &m.head) {
		m.push = c.Count("pushes")
		m.save(c)
	}
	return m, nil
}

func (m *mark) pass(p api.Push) { m.push, m.head = p.Number, cmp.Or(p.After, api.NoHead) }

func (m *mark) save(c *core.Call) {
	c.Exec(`INSERT INTO push_marks (space, handle, branch, push, head) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (space, handle, branch) DO UPDATE SET push = excluded.push, head = excluded.head`, c.Space, c.Me(), m.branch, m.push, m.head)
}

// Wait lists the pushes past the caller's mark that are news to it. The mark
// moves past those that are not.
func Wait(c *core.Call, in *api.PushWaitIn) (out api.PushWaitOut, err error) {
	m, err := markOf(c, in.Branch)
	if err != nil {
		return out, err
	}
	start := m
	for more := true; more && len(out.Pushes) == 0; {
		unseen := pushes(c, m.branch, ` AND number > ? ORDER BY number LIMIT ?`, m.push, pushesAtOnce)
		more = len(unseen) == pushesAtOnce
		for _, p := range unseen {
			own := slices.Equal(p.Authors, []string{c.Me()})
			toldByRemote := len(out.Pushes) == 0 && cmp.Or(p.After, api.NoHead) == m.head
			switch {
			case !own && !toldByRemote:
				out.Pushes = append(out.Pushes, p)
			case len(out.Pushes) == 0:
				m.pass(p)
			}
		}
	}
	if m != start {
		m.save(c)
	}
	if out.Paused = member.Paused(c); (len(out.Pushes) == 0 || out.Paused) && c.Await(topic(m.branch)) {
		return out, nil
	}
	forge, hooked := Get(c), c.Count("push_reports") > 0
	out.Head, out.Connected, out.Reporting = m.head, hooked || forge.Connected, hooked || !forge.HeardAt.IsZero()
	return out, nil
}

// Ack moves the caller's mark.
func Ack(c *core.Call, in *api.PushAckIn) (api.None, error) {
	m, err := markOf(c, in.Branch)
	if err != nil {
		return api.None{}, err
	}
	switch seen := pushes(c, m.branch, ` AND number = ?`, in.Push); {
	case in.Push == 0 && in.Head == "":
		return api.None{}, api.Errorf(api.Invalid, "neither push nor head was given").WithFix("Give the number that `push.wait` showed.")
	case in.Push == 0:
		if in.Head, err = head("head", in.Head); err != nil {
			return api.None{}, err
		}
		m.head = cmp.Or(in.Head, api.NoHead)
	case len(seen) == 0:
		return api.None{}, api.Errorf(api.NotFound, "this branch has no push %d", in.Push).WithFix("Give the number that `push.wait` showed.")
	case in.Push > m.push:
		m.pass(seen[0])
	}
	m.save(c)
	return api.None{}, nil
}
