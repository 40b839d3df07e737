// Package inbox keeps what each member has been told.
package inbox

import (
	"rota/api"
	"rota/internal/core"
)

// Topic is woken when a member gets an item.
func Topic(handle string) string { return "inbox/" + handle }

// Tell puts an item in a member's inbox. Nobody hears of its own action.
func Tell(c *core.Call, to string, item api.InboxItem) {
	if to == "" || to == c.Me() {
		return
	}
	c.Exec(`INSERT INTO inbox (space, handle, id, reason, at, task, author, author_kind, text) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Space, to, c.NextNumber("inbox"), item.Reason, c.Now, item.Task, item.Author, item.AuthorKind, item.Text)
	c.Bump(Topic(to), 1)
	c.Wake(Topic(to))
}

// EraseTask blanks the text of every item about a task.
func EraseTask(c *core.Call, task int64) {
	c.Exec(`UPDATE inbox SET text = '' WHERE space = ? AND task = ?`, c.Space, task)
}

// Undelivered counts the caller's items that it has not been shown.
func Undelivered(c *core.Call) int64 { return c.Count(Topic(c.Me())) }

// List lists the caller's items.
func List(c *core.Call, in *api.InboxListIn) (api.List[api.InboxItem], error) {
	after, err := core.AfterNumber(in.Page)
	if err != nil {
		return api.List[api.InboxItem]{}, err
	}
	rows := c.Query(`SELECT id, reason, at, task, author, author_kind, text FROM inbox WHERE space = ? AND handle = ? AND id > ? ORDER BY id LIMIT ?`,
		c.Space, c.Me(), after, in.Size()+1)
	items := make([]api.InboxItem, len(rows))
	for i, row := range rows {
		item := &items[i]
		row.Scan(&item.ID, &item.Reason, &item.At, &item.Task, &item.Author, &item.AuthorKind, &item.Text)
	}
	return core.PageOf(in.Page, items, Undelivered(c), func(i api.InboxItem) string { return core.NumberCursor(i.ID) }), nil
}
