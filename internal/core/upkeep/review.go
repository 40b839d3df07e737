package upkeep

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/doc"
	"rota/internal/core/task"
	"rota/internal/store"
)

func review() kind {
	return kind{
		role:   api.Coordinator,
		latest: func(s *state) chore { return s.review },
		on:     func(set *api.Settings) bool { return *set.Upkeep },
		dueAt:  reviewDueAt, stillDue: reviewStillDue, start: startReview,
	}
}

// mostNamed bounds the tasks that one review names for one signal. Later reviews name the rest.
const mostNamed = 25

// agenda is what a review was called for.
type agenda struct {
	Version int64   `json:"version,omitzero"`
	Tasks   []int64 `json:"tasks,omitempty"`
}

// signal is a sign that a task needs a look: a condition has held for some time.
// Conditions and bits repeat those of the indexes on tasks.
type signal struct {
	bit       int // in tasks.named
	condition string
	since     string // a column
	after     time.Duration
	words     string
}

// signals lists those that are switched on.
func signals(set *api.Settings) (on []signal) {
	if d := *set.UpkeepUncheckedAfter; d > 0 {
		on = append(on, signal{1, `state = 'done'`, "done_at", d.Std(), "Unchecked after " + d.String()})
	}
	if n := *set.UpkeepLapses; n > 0 {
		lapsing := fmt.Sprintf(`lapses > 0 AND result = 0 AND state <> 'retired' AND deferred = 0 AND lapses >= %d`, n)
		on = append(on, signal{4, lapsing, "updated_at", 0, fmt.Sprintf("Lapsed %d or more times", n)})
	}
	if d := *set.UpkeepUntakenAfter; d > 0 {
		on = append(on, signal{2, `ready = 1`, "ready_at", d.Std(), "Ready but untaken after " + d.String()})
	}
	return on
}

// unnamed selects, oldest first, the tasks that meet the condition and that no
// review has named for it. more is a further condition, or "".
func (g signal) unnamed(column, more string, limit int) string {
	return fmt.Sprintf(`SELECT %s FROM tasks WHERE space = ? AND %s AND (named & %d) = 0 AND upkeep = '' %s ORDER BY %s, number LIMIT %d`,
		column, g.condition, g.bit, more, g.since, limit)
}

func reviewDueAt(c *core.Call, s *state) time.Time {
	spaced := latestOf(s.review.createdAt, c.Info.CreatedAt).Add(c.Settings().UpkeepReviewGap.Std())
	if spaced.After(c.Now) {
		return spaced // look again then, and read no tasks meanwhile
	}
	if s.version > s.reviewedVersion {
		v, _ := doc.Find(c, api.MainDocument, s.version)
		return latestOf(spaced, v.PublishedAt())
	}
	on := signals(c.Settings())
	if len(on) == 0 {
		return time.Time{}
	}
	var oldest []string
	var args, into []any
	since := make([]time.Time, len(on))
	for i, g := range on {
		oldest, args, into = append(oldest, "("+g.unnamed(g.since, "", 1)+")"), append(args, c.Space), append(into, &since[i])
	}
	c.Get(`SELECT `+strings.Join(oldest, ", "), args...).Scan(into...)
	var first time.Time
	for i, g := range on {
		if at := latestOf(since[i].Add(g.after), spaced); !since[i].IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

func reviewStillDue(c *core.Call, s *state) bool {
	if s.reviewOf.Version != 0 {
		return true
	}
	return slices.ContainsFunc(signals(c.Settings()), func(g signal) bool {
		among, args := store.Among(s.reviewOf.Tasks)
		// The filter stands outside, so that only the tasks' numbers can choose the index.
		return slices.Contains(store.Column[int64](c.Tx,
			fmt.Sprintf(`SELECT CASE WHEN %s AND %s <= ? THEN 1 ELSE 0 END FROM tasks WHERE space = ? AND number IN %s`, g.condition, g.since, among),
			append([]any{c.Now.Add(-g.after), c.Space}, args...)...), 1)
	})
}

const reviewBrief = "1. Read those, and `post.list` with kind warn: one with the fingerprint task.reference:SPACE/N says that task N is wrong.\n" +
	"2. Edit the plan if it needs it: `task.change`, `task.retire`, `task.defer`, `task.add`.\n" +
	"3. Post what you decided and why, also if nothing changes: `task.done` with this task's number, and the decision as result. That ends this chore."

func startReview(c *core.Call, s *state) (*task.Task, string) {
	var of agenda
	var brief strings.Builder
	var why []string
	if s.version > s.reviewedVersion {
		of.Version, why = s.version, append(why, "the document main has a new version")
		fmt.Fprintf(&brief, "The document main has a new version: `doc.compare` from %d to %d.\n", s.reviewedVersion, s.version)
	}
	for _, g := range signals(c.Settings()) {
		var names []string
		for _, n := range store.Column[int64](c.Tx, g.unnamed("number", "AND "+g.since+" <= ?", mostNamed), c.Space, c.Now.Add(-g.after)) {
			c.Exec(`UPDATE tasks SET named = named | ? WHERE space = ? AND number = ?`, g.bit, c.Space, n)
			if !slices.Contains(of.Tasks, n) {
				of.Tasks, names = append(of.Tasks, n), append(names, string(api.TaskNumber(n)))
			}
		}
		if len(names) > 0 {
			fmt.Fprintf(&brief, "%s: %s.\n", g.words, strings.Join(names, " "))
			why = append(why, fmt.Sprintf("%d %s", len(names), strings.ToLower(g.words)))
		}
	}
	t := task.AddChore(c, task.ChoreReview, "Review the plan", brief.String()+reviewBrief)
	s.review.number, s.reviewedVersion, s.reviewOf = t.Number, s.version, of
	s.save(c)
	return t, strings.Join(why, ", ")
}
