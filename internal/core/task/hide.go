package task

import (
	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/store"
)

// EraseResult erases the copies that tasks keep of a hidden post that is their result.
func EraseResult(c *core.Call, p api.Post) {
	for _, number := range store.Column[int64](c.Tx, `SELECT task FROM task_members WHERE space = ? AND handle = ? AND held = 1`, c.Space, p.Author) {
		for _, row := range c.Query(`SELECT entry FROM task_entries WHERE space = ? AND task = ? AND kind = ?`, c.Space, number, api.EntryResult) {
			var e api.TaskEntry
			if row.Scan(store.JSON(&e)); e.Post != p.Number {
				continue
			}
			e.Text, e.Verified, e.Assumed = "", nil, nil
			c.Exec(`UPDATE task_entries SET entry = ? WHERE space = ? AND task = ? AND id = ?`, store.JSON(e), c.Space, number, e.ID)
			journal.EraseEntry(c, core.Subject("task", number), e.ID)
			if t, err := Load(c, number); err == nil {
				erased, _ := json.Marshal(api.TaskOut{Task: t.View(c)}) // plain values
				c.EraseReplays(t.subject(), erased)
			}
		}
	}
}
