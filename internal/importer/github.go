package importer

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type (
	githubRef struct {
		Number int64  `json:"number"`
		URL    string `json:"url"`
	}
	githubRefs struct {
		Nodes []githubRef `json:"nodes"`
	}
	githubUser struct {
		Login string `json:"login"`
	}
	githubName struct {
		Name string `json:"name"`
	}
	githubRow struct {
		githubRef
		Title       string       `json:"title"`
		Body        string       `json:"body"`
		State       string       `json:"state"`
		StateReason string       `json:"stateReason"`
		Closed      bool         `json:"closed"`
		Author      githubUser   `json:"author"`
		Assignees   []githubUser `json:"assignees"`
		Labels      []githubName `json:"labels"`
		IssueType   githubName   `json:"issueType"`
		CreatedAt   moment       `json:"createdAt"`
		UpdatedAt   moment       `json:"updatedAt"`
		ClosedAt    moment       `json:"closedAt"`
		Milestone   struct {
			Title string `json:"title"`
		} `json:"milestone"`
		Comments []struct {
			Author    githubUser `json:"author"`
			Body      string     `json:"body"`
			CreatedAt moment     `json:"createdAt"`
		} `json:"comments"`
		Parent    githubRef  `json:"parent"`
		SubIssues githubRefs `json:"subIssues"`
		BlockedBy githubRefs `json:"blockedBy"`
		Blocking  githubRefs `json:"blocking"`
	}
)

// source is OWNER/REPO#N, or gh-N in an export without url.
func (r githubRef) source() string {
	if u, err := url.Parse(r.URL); err == nil {
		if path := strings.Split(u.Path, "/"); len(path) > 3 {
			return fmt.Sprintf("%s/%s#%d", path[1], path[2], r.Number)
		}
	}
	return fmt.Sprint("gh-", r.Number)
}

func (e *export) addGitHub(data jsontext.Value, line int) error {
	var row githubRow
	if err := json.Unmarshal(data, &row); err != nil {
		return err
	}
	if row.Number < 1 {
		return badRow(line, "its number is not an issue's")
	}
	i := &issue{
		line: line, source: row.source(), alias: githubRef{Number: row.Number}.source(), title: row.Title, tags: []string{row.IssueType.Name},
		closed:    strings.EqualFold(row.State, "closed") || row.State == "" && (row.Closed || !row.ClosedAt.IsZero()),
		createdAt: row.CreatedAt.Time, updatedAt: row.UpdatedAt.Time,
	}
	i.section("", row.Body)
	i.fact("url", row.URL)
	i.fact("created by", row.Author.Login)
	i.fact("milestone", row.Milestone.Title)
	i.fact("closed", row.ClosedAt)
	i.fact("reason", strings.ToLower(row.StateReason))
	for _, a := range row.Assignees {
		i.fact("assignee", a.Login)
	}
	for _, l := range row.Labels {
		i.tags = append(i.tags, l.Name)
	}
	for _, c := range row.Comments {
		i.comments = append(i.comments, comment{c.Author.Login, c.Body, c.CreatedAt.Time})
	}
	row.link(i)
	e.keep(i)
	return nil
}

// link reads each relation from either of its ends, since an export may have only one.
func (row *githubRow) link(i *issue) {
	name := func(other githubRef) string {
		if row.URL == "" {
			other.URL = ""
		} else if other.URL == "" {
			other.URL = row.URL
		}
		return other.source()
	}
	if row.Parent.Number != 0 {
		i.edges = append(i.edges, edge{i.source, name(row.Parent), childOf, "sub-issue"})
	}
	for _, child := range row.SubIssues.Nodes {
		i.edges = append(i.edges, edge{name(child), i.source, childOf, "sub-issue"})
	}
	for _, blocker := range row.BlockedBy.Nodes {
		i.edges = append(i.edges, edge{i.source, name(blocker), blockedBy, "blocked-by"})
	}
	for _, blocked := range row.Blocking.Nodes {
		i.edges = append(i.edges, edge{name(blocked), i.source, blockedBy, "blocked-by"})
	}
}
