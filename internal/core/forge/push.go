package forge

import (
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/store"
)

const (
	sourceReport = "report"
	maxAuthors   = 20
	pushesAtOnce = 50
)

func topic(branch string) string { return "push/" + branch }

// Branch takes a branch's short or full name, and refuses what git would.
func Branch(name string) (string, error) {
	branch := strings.TrimPrefix(name, "refs/heads/")
	if branch == "" || len(branch) > 255 || strings.ContainsFunc(branch, func(r rune) bool { return r <= ' ' || strings.ContainsRune("~^:?*[\\\x7f", r) }) {
		return "", api.Errorf(api.Invalid, "%.80q is not a branch's name", name).WithFix("Name one branch, such as main.").With("field", "branch")
	}
	return branch, nil
}

// head reads a commit's name. Git's zeros for "none" become "".
func head(field, name string) (string, error) {
	if strings.Trim(name, "0") == "" {
		return "", nil
	}
	if !evidence.IsCommit(name) {
		return "", api.Errorf(api.Invalid, "%s is not a commit's hash: %.80q", field, name).WithFix("Give what `git rev-parse` prints.").With("field", field)
	}
	return strings.ToLower(name), nil
}

// Report records a push that a member tells of.
func Report(c *core.Call, in *api.PushReportIn) (api.PushOut, error) {
	p, err := RecordPush(c, in, sourceReport, "")
	if err == nil {
		c.Bump("push_reports", 1)
	}
	return api.PushOut{Push: p}, err
}

// RecordPush journals a push, once even if both a hook and a forge tell of it.
func RecordPush(c *core.Call, in *api.PushReportIn, source, repository string) (p api.Push, err error) {
	p = api.Push{Source: source, Repository: repository, At: c.Now}
	if p.Branch, err = Branch(in.Branch); err != nil {
		return p, err
	}
	if p.Before, err = head("before", in.Before); err != nil {
		return p, err
	}
	if p.After, err = head("after", in.After); err != nil {
		return p, err
	}
	if last := pushes(c, p.Branch, ` ORDER BY number DESC LIMIT 1`); len(last) > 0 && last[0].After == p.After {
		return last[0], nil
	}
	p.Number, p.Authors = c.NextNumber("pushes"), members(c, in.Authors)
	c.Exec(`INSERT INTO pushes (space, branch, number, old_head, new_head, repository, source, at, authors) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Space, p.Branch, p.Number, p.Before, p.After, p.Repository, p.Source, p.At, store.JSON(p.Authors))
	journal.Append(c, "push.received", core.Subject("push", p.Number), journal.Facts{"before": p.Before, "after": p.After, "source": source}, p.Branch, p.Repository)
	c.Wake(topic(p.Branch))
	return p, nil
}

// members keeps the distinct names that are members' handles, and "" for all others.
func members(c *core.Call, names []string) (handles []string) {
	asked := map[string]bool{}
	for _, name := range names {
		if asked[name] {
			continue
		}
		asked[name] = true
		if core.CheckName("", name) != nil || len(asked) > maxAuthors {
			name = ""
		} else if m, _ := member.Find(c.Tx, name); m.Role == "" {
			name = ""
		}
		if !slices.Contains(handles, name) {
			handles = append(handles, name)
		}
	}
	return handles
}

func pushes(c *core.Call, branch, rest string, args ...any) []api.Push {
	rows := c.Query(`SELECT number, old_head, new_head, repository, source, at, authors FROM pushes WHERE space = ? AND branch = ?`+rest,
		append([]any{c.Space, branch}, args...)...)
	found := make([]api.Push, len(rows))
	for i, row := range rows {
		p := &found[i]
		p.Branch = branch
		row.Scan(&p.Number, &p.Before, &p.After, &p.Repository, &p.Source, &p.At, store.JSON(&p.Authors))
	}
	return found
}
