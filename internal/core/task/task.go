// Package task holds the life of a task: planning, claims, results and checks.
package task

import (
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/reservation"
	"rota/internal/store"
)

// JobsTopic is woken when next may have a new answer for anyone.
const JobsTopic = "jobs"

// Task is a task as rules see it. Change its fields, then call Save.
type Task struct {
	api.Task
	ReadyAt       time.Time
	LastHolder    string // empty if it was never taken
	ClaimedAt     time.Time
	ClaimRevision int64 // the revision that its holder has seen
	Lapsed        bool  // its last claim lapsed, so LastHolder may still finish
	ResultEntry   int64
	DoneAt        time.Time
	Entries       int64

	saved *filing   // nil until it is stored
	row   store.Row // as it was read or last written
}

// filing is what counters and the tag table know of a task.
type filing struct {
	state           api.TaskState
	ready, deferred bool
	priority        int
	assignee        string
	tags            []string
}

func (t *Task) filing() *filing {
	return &filing{t.State, t.Ready, t.Deferred, t.Priority, t.Assignee, t.Tags}
}

// The columns that change, in the order of Task.changing.
const changingColumns = `state, ready, ready_at, revision, priority, assignee, waits_for, waits_for_gates, deferred, deferred_until,
	holder, last_holder, offered_to, claimed_at, claim_ends_at, claim_revision, lapsed, lapses, rejections, confirmations,
	result, done_at, review, entries, updated_at`

const changingMarks = `?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?`

func (t *Task) changing() []any {
	return []any{
		&t.State, &t.Ready, &t.ReadyAt, &t.Revision, &t.Priority, &t.Assignee, store.JSON(&t.WaitsFor), store.JSON(&t.WaitsForGates), &t.Deferred, &t.DeferredUntil,
		&t.Holder, &t.LastHolder, &t.OfferedTo, &t.ClaimedAt, &t.ClaimEndsAt, &t.ClaimRevision, &t.Lapsed, &t.Lapses, &t.Rejections, &t.Confirmations,
		&t.ResultEntry, &t.DoneAt, &t.Review, &t.Entries, &t.UpdatedAt,
	}
}

// Select loads the space's tasks that meet a condition, which may end in an
// order and a limit.
func Select(c *core.Call, condition string, args ...any) []*Task {
	return selectFrom(c, `tasks WHERE space = ? AND `+condition, append([]any{c.Space}, args...))
}

func selectFrom(c *core.Call, from string, args []any) []*Task {
	const ofRevision = ` FROM task_revisions r WHERE r.space = tasks.space AND r.task = tasks.number AND r.revision = tasks.revision)`
	rows := c.Query(`SELECT (SELECT words`+ofRevision+`, (SELECT body`+ofRevision+`, number, upkeep, source, created_by, created_at, `+
		changingColumns+` FROM `+from, args...)
	tasks := make([]*Task, len(rows))
	for i, row := range rows {
		t := &Task{}
		row.Scan(append([]any{store.JSON(&t.TaskWords), &t.Body, &t.Number, &t.Upkeep, &t.Source, &t.CreatedBy, &t.CreatedAt}, t.changing()...)...)
		t.saved, t.row, tasks[i] = t.filing(), row, t
	}
	return tasks
}

// Load loads one task.
func Load(c *core.Call, number int64) (*Task, error) {
	if found := Select(c, `number = ?`, number); len(found) > 0 {
		return found[0], nil
	}
	return nil, api.Errorf(api.NotFound, "there is no task %d", number).WithFix("Check the number with `task.list` or `search`.")
}

// LoadAll loads those of the numbered tasks that exist, in order of number.
func LoadAll(c *core.Call, numbers []int64) (tasks []*Task) {
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(numbers))), 256) {
		among, args := store.Among(chunk)
		tasks = append(tasks, Select(c, `number IN `+among+` ORDER BY number`, args...)...)
	}
	return tasks
}

// Actionable reports whether nothing but its state keeps the task from being worked on.
func (t *Task) Actionable() bool {
	return !t.Deferred && len(t.WaitsFor) == 0 && len(t.WaitsForGates) == 0
}

// Closed reports whether the task's life is over.
func (t *Task) Closed() bool {
	return t.State == api.TaskAccepted || t.State == api.TaskRetired || t.State == api.TaskDeleted
}

// Save stores a task, with all that follows from its fields: whether it is
// ready, the counters, the tag table, timers and wakes.
func Save(c *core.Call, t *Task) {
	if t.Closed() {
		t.WaitsFor, t.WaitsForGates, t.Deferred, t.DeferredUntil = nil, nil, false, time.Time{}
	}
	ready := t.State == api.TaskOpen && t.Actionable()
	if ready && !t.Ready {
		t.ReadyAt = c.Now
	}
	t.Ready = ready
	if t.saved == nil {
		c.Exec(`INSERT INTO tasks (`+changingColumns+`, space, number, upkeep, source, created_by, created_at) VALUES (`+changingMarks+`, ?, ?, ?, ?, ?, ?)`,
			append(t.changing(), c.Space, t.Number, t.Upkeep, t.Source, t.CreatedBy, t.CreatedAt)...)
	} else {
		t.UpdatedAt = c.Now
		t.row = c.Update("tasks", changingColumns, t.changing(), t.row, `space = ? AND number = ?`, c.Space, t.Number)
	}
	before, now := t.saved, t.filing()
	refile(c, t.Number, before, now)
	t.saved = now
	t.choreSaved(c, before)
	if (t.Holder != "" || before != nil && before.state == api.TaskClaimed) && reservation.Follow(c, t.Number, string(t.Holder), t.Paths) {
		c.Wake(JobsTopic)
	}

	c.DueBy(t.ClaimEndsAt)
	c.DueBy(t.DeferredUntil)
	if t.Holder != "" || t.State == api.TaskIsDone || t.Ready && t.Assignee != "" {
		c.DueBy(c.Now.Add(c.Settings().StallAfter.Std()))
	}
	switch {
	case t.Ready, t.State == api.TaskIsDone:
		c.Wake(JobsTopic)
	case t.Holder != "" && string(t.Holder) != c.Me():
		c.Wake(HolderTopic(string(t.Holder)))
	}
}

// HolderTopic is woken when someone else changes a task that the member holds.
func HolderTopic(handle string) string { return "claims/" + handle }

func (t *Task) subject() string { return core.Subject("task", t.Number) }

// record adds an entry by the caller to the task's history and the journal.
// The task must be saved afterwards.
func (t *Task) record(c *core.Call, kind api.EntryKind, e api.TaskEntry) api.TaskEntry {
	t.Entries++
	e.ID, e.Kind, e.Revision, e.Byline = t.Entries, kind, t.Revision, c.Caller.Byline()
	if e.At.IsZero() {
		e.At = c.Now
	}
	event := journal.Append(c, "task."+string(kind), t.subject(), journal.Facts{"entry": e.ID}, e.Text)
	c.Exec(`INSERT INTO task_entries (space, task, id, kind, event, entry) VALUES (?, ?, ?, ?, ?, ?)`, c.Space, t.Number, e.ID, kind, event, store.JSON(e))
	return e
}

// note records an entry that is only text.
func (t *Task) note(c *core.Call, kind api.EntryKind, text string) {
	t.record(c, kind, api.TaskEntry{Quote: c.Say(text)})
}

// tell informs members of a change to the task, each once.
func (t *Task) tell(c *core.Call, reason api.Reason, text string, handles ...string) {
	for _, handle := range slices.Compact(slices.Sorted(slices.Values(handles))) {
		inbox.Tell(c, handle, api.InboxItem{Reason: reason, Task: t.Number, Quote: c.Say(text)})
	}
}
