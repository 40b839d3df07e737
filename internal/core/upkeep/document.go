package upkeep

import (
	"cmp"
	"fmt"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/doc"
	"rota/internal/core/task"
)

func document() kind {
	return kind{
		role:   api.Writer,
		latest: func(s *state) chore { return s.document },
		on:     func(set *api.Settings) bool { return *set.Upkeep && *set.UpkeepDocumentAfter > 0 },
		dueAt:  documentDueAt, stillDue: documentIsStale, start: startDocument,
	}
}

func documentDueAt(c *core.Call, s *state) time.Time {
	spaced := s.document.createdAt.Add(c.Settings().UpkeepDocumentGap.Std())
	if spaced.After(c.Now) {
		return spaced // look again then, and count no posts meanwhile
	}
	if documentIsStale(c, s) {
		return c.Now
	}
	return time.Time{}
}

func documentIsStale(c *core.Call, s *state) bool {
	enough, after := *c.Settings().UpkeepDocumentAfter, max(s.versionAtPost, s.declinedAtPost)
	return s.pending == 0 && c.Count("posts")-after >= int64(enough) && countNews(c, after, enough) >= enough
}

// countNews counts, up to most, the standing findings and results after a post. It
// leaves out a chore's own: those in its thread, and its holder's that are on no task.
func countNews(c *core.Call, after int64, most int) (n int) {
	c.Get(`
		SELECT COUNT(*) FROM (
			SELECT 1 FROM posts p WHERE space = ? AND kind <> 'message' AND kind IN ('finding', 'result') AND number > ?
			AND replaced_by = 0 AND retracted = 0 AND rejected = 0 AND hidden = 0
			AND COALESCE((SELECT upkeep FROM tasks t WHERE t.space = p.space AND t.number = p.task), '') = ''
			AND (task <> 0 OR NOT EXISTS (
				SELECT 1 FROM chore_claims h WHERE h.space = p.space AND h.holder = p.author AND p.number > h.after_post AND p.number <= h.last_post))
			LIMIT ?) news`, c.Space, after, most).Scan(&n)
	return n
}

const documentBrief = "%[1]s\n" +
	"2. Read headlines with `post.list`: kind finding, then kind result, each with after %[3]d, standing, detail headlines, budget 2000. Open only what you need with `post.get`.\n" +
	"3. Propose once with `doc.propose`: name main, base %[2]d, the updated body (or one section of it), and a summary that names the tasks that it affects. Cite posts as [[N]]. That ends this chore."

func startDocument(c *core.Call, s *state) (*task.Task, string) {
	first := "1. The document main has no version yet. It is to say what the team now knows."
	if s.version > 0 {
		first = fmt.Sprintf("1. Read version %d of the document main with `doc.get`.", s.version)
	}
	// A declined round restarts the count, but its posts are still to be read.
	t := task.AddChore(c, task.ChoreDocument, "Update the document main", fmt.Sprintf(documentBrief, first, s.version, s.versionAtPost))
	s.document.number = t.Number
	s.save(c)
	return t, fmt.Sprintf("%d or more findings or results are not in the document main", *c.Settings().UpkeepDocumentAfter)
}

// Propose is doc.propose, which also finishes the caller's document chore.
func Propose(c *core.Call, in *api.DocProposeIn) (out api.VersionOut, err error) {
	var mine *task.Task
	if ch := load(c).document; ch.running() && cmp.Or(in.Name, api.MainDocument) == api.MainDocument {
		if mine = task.ChoreToFinish(c, ch.number); mine != nil {
			out.Chore = mine.Number
		}
	}
	v, err := doc.Propose(c, in, out.Chore)
	if err != nil {
		return out, err
	}
	if mine != nil {
		mine.ProposeChore(c, v.Summary, v.Locator())
	}
	out.Version = v.Version
	return out, follow(c, v)
}

// Approve is doc.approve, with what that means for chores.
func Approve(c *core.Call, in *api.DocDecideIn) (api.VersionOut, error) {
	return decide(c, in, doc.Approve)
}

// Decline is doc.decline, with what that means for chores.
func Decline(c *core.Call, in *api.DocDecideIn) (api.VersionOut, error) {
	return decide(c, in, doc.Decline)
}

func decide(c *core.Call, in *api.DocDecideIn, rule func(*core.Call, *api.DocDecideIn) (doc.Version, error)) (api.VersionOut, error) {
	v, err := rule(c, in)
	if err == nil {
		err = follow(c, v)
	}
	return api.VersionOut{Version: v.Version}, err
}

// follow ends the chores that a version's new state ends.
func follow(c *core.Call, v doc.Version) error {
	if v.Name != api.MainDocument {
		return nil
	}
	c.Forget()
	c.Wake(task.JobsTopic)
	s := load(c)
	ch, published := s.document, v.State == api.VersionCurrent
	if published && s.review.state == api.TaskClaimed && v.Author == c.Me() && task.ChoreToFinish(c, s.review.number) != nil {
		s.reviewedVersion = v.Number // a reviewer's own version calls for no further review
		s.save(c)
	}
	switch {
	case !ch.running():
	case published && v.Chore == ch.number:
		t, err := task.Load(c, ch.number)
		if err != nil {
			return err
		}
		t.AcceptChore(c)
	case published:
		task.RetireChore(c, ch.number, fmt.Sprintf("Version %d of the document main was published first.", v.Number))
	case v.State == api.VersionDeclined && v.Chore == ch.number:
		s.declinedAtPost = c.Count("posts")
		s.save(c)
		task.RetireChore(c, ch.number, fmt.Sprintf("Version %d of the document main was declined.", v.Number))
	}
	return nil
}
