// Package upkeep hands out the chores that keep a space's document and plan
// current. It goes by counts and times, and never reads what members wrote.
package upkeep

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/task"
	"rota/internal/store"
)

// kind is what sets one kind of chore apart.
type kind struct {
	role   api.Role
	latest func(*state) chore
	on     func(*api.Settings) bool
	// dueAt is when a new chore is due if nothing else happens; zero for never.
	dueAt func(*core.Call, *state) time.Time
	// stillDue reports whether the reasons for the latest chore still hold.
	stillDue func(*core.Call, *state) bool
	// start adds a chore for the caller, and says why.
	start func(*core.Call, *state) (*task.Task, string)
}

// kinds lists the kinds in the order in which they are handed out.
func kinds() [2]kind { return [...]kind{review(), document()} }

// chore is what next needs to know of a space's latest chore of a kind.
type chore struct {
	number    int64 // 0 before the first
	state     api.TaskState
	createdAt time.Time
	readyAt   time.Time
}

func (ch chore) running() bool {
	return ch.state == api.TaskOpen || ch.state == api.TaskClaimed || ch.state == api.TaskIsDone
}

// state is all that upkeep knows of a space.
type state struct {
	document, review chore
	declinedAtPost   int64
	reviewedVersion  int64
	reviewOf         agenda

	// Of main:
	version, pending int64
	versionAtPost    int64 // the newest post that the current version can know of
}

// load costs next one read of a few rows by key, shared by a whole batch.
func load(c *core.Call) *state {
	return store.Memo(c.Tx, "upkeep", func() *state {
		s := &state{}
		c.Get(`
			SELECT u.document_chore, dt.state, dt.created_at, dt.ready_at, u.review_chore, rt.state, rt.created_at, rt.ready_at,
				u.declined_at_post, u.reviewed_version, u.review_of, d.published, d.pending,
				(SELECT last_post FROM doc_versions v WHERE v.space = d.space AND v.name = d.name AND v.number = d.published)
			FROM spaces s
			LEFT JOIN upkeep u ON u.space = s.id
			LEFT JOIN tasks dt ON dt.space = u.space AND dt.number = u.document_chore
			LEFT JOIN tasks rt ON rt.space = u.space AND rt.number = u.review_chore
			LEFT JOIN documents d ON d.space = s.id AND d.name = ?
			WHERE s.id = ?`, api.MainDocument, c.Space).Scan(
			&s.document.number, &s.document.state, &s.document.createdAt, &s.document.readyAt,
			&s.review.number, &s.review.state, &s.review.createdAt, &s.review.readyAt,
			&s.declinedAtPost, &s.reviewedVersion, store.JSON(&s.reviewOf), &s.version, &s.pending, &s.versionAtPost)
		return s
	})
}

func (s *state) save(c *core.Call) {
	c.Exec(`
		INSERT INTO upkeep (space, document_chore, declined_at_post, review_chore, reviewed_version, review_of) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (space) DO UPDATE SET document_chore = excluded.document_chore, declined_at_post = excluded.declined_at_post,
			review_chore = excluded.review_chore, reviewed_version = excluded.reviewed_version, review_of = excluded.review_of`,
		c.Space, s.document.number, s.declinedAtPost, s.review.number, s.reviewedVersion, store.JSON(s.reviewOf))
	c.Forget()
}

// retakeAfter is how long a chore waits for someone else before a former holder
// gets it again. Without it, a lone agent's one crash would end upkeep for good.
const retakeAfter = 24 * time.Hour

// offeredAt is when the caller can have a chore of the kind; zero for never.
func (k kind) offeredAt(c *core.Call) time.Time {
	if !k.on(c.Settings()) || !c.Caller.Role.AtLeast(k.role) {
		return time.Time{}
	}
	if ch := k.latest(load(c)); ch.state == api.TaskOpen && task.HeldChore(c, ch.number) {
		return ch.readyAt.Add(retakeAfter)
	}
	return k.wantedAt(c)
}

// wantedAt is when a chore of the kind is there for the taking; zero for never.
func (k kind) wantedAt(c *core.Call) time.Time {
	s := load(c)
	switch ch := k.latest(s); {
	case !k.on(c.Settings()):
	case ch.state == api.TaskOpen && k.stillDue(c, s):
		return ch.readyAt
	case !ch.running():
		if at := k.dueAt(c, s); !reached(c, at) || task.CheckRoom(c, 1) == nil {
			return at
		}
	}
	return time.Time{}
}

func reached(c *core.Call, at time.Time) bool { return !at.IsZero() && !at.After(c.Now) }

// Offers reports whether Take would give the caller a chore. It only reads.
func Offers(c *core.Call) bool {
	for _, k := range kinds() {
		if reached(c, k.offeredAt(c)) {
			return true
		}
	}
	return false
}

// Take gives the caller the first chore that is due, and says why; or returns nil.
func Take(c *core.Call) (*task.Task, string) {
	if !*c.Settings().Upkeep {
		return nil, ""
	}
	for _, k := range kinds() {
		k.retireIfNeedless(c)
		if at := k.offeredAt(c); !reached(c, at) {
			c.DueBy(at)
			continue
		}
		ch := k.latest(load(c))
		if !ch.running() {
			return k.start(c, load(c))
		}
		if t, err := task.Load(c, ch.number); err == nil {
			t.Claim(c)
			return t, "it is still due, and its last claim ended"
		}
	}
	return nil, ""
}

// retireIfNeedless retires a chore that is switched off, or unheld and no longer due.
func (k kind) retireIfNeedless(c *core.Call) {
	s := load(c)
	switch ch := k.latest(s); {
	case ch.state != api.TaskOpen && ch.state != api.TaskClaimed:
	case !k.on(c.Settings()):
		task.RetireChore(c, ch.number, "This upkeep was switched off.")
	case ch.state == api.TaskOpen && !k.stillDue(c, s):
		task.RetireChore(c, ch.number, "It is no longer due.")
	}
}

// Sweep retires needless chores, and wakes those who wait when one falls due.
func Sweep(c *core.Call) {
	for _, k := range kinds() {
		k.retireIfNeedless(c)
		if at := k.wantedAt(c); reached(c, at) {
			c.Wake(task.JobsTopic)
		} else {
			c.DueBy(at)
		}
	}
}

// Counts is task.Counts without the chores that nobody holds. They keep no plan
// from being finished: either may wait for days on a coordinator.
func Counts(c *core.Call, tag string) api.TaskCounts {
	n := task.Counts(c, tag)
	if tag != "" {
		return n // chores have no tags
	}
	s := load(c)
	for _, ch := range []chore{s.document, s.review} {
		switch ch.state {
		case api.TaskOpen:
			n.Open, n.Ready = n.Open-1, n.Ready-1
		case api.TaskIsDone:
			n.Done--
		}
	}
	return n
}

// Reminder is what to add to a stop for a caller who can decide a pending version of main.
func Reminder(c *core.Call) string {
	if c.Caller.Role.AtLeast(api.DocApprove.Role) && load(c).pending > 0 {
		return "; a version of the document main awaits your decision: `doc.history`"
	}
	return ""
}

// EndsWith names the operation that ends a task for its holder.
func EndsWith(t *task.Task) string {
	if t.Upkeep == task.ChoreDocument {
		return api.DocPropose.Name
	}
	return api.TaskDone.Name
}

func latestOf(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
