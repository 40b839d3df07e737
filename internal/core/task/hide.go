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
	naming := store.Column[int64](c.Tx, `SELECT task FROM task_links WHERE space = ? AND kind = ? AND target = ?`, c.Space, linkResult, p.Number)
	for _, number := range distinct(append(naming, p.Task)) {
		for _, row := range c.Query(`SELECT event, entry FROM task_entries WHERE space = ? AND task = ? AND kind = ?`, c.Space, number, api.EntryResult) {
			var e api.TaskEntry
			var event int64
			if row.Scan(&event, store.JSON(&e)); e.Post != p.Number {
				continue
			}
			e.Text, e.Verified, e.Assumed = "", nil, nil
			c.Exec(`UPDATE task_entries SET entry = ? WHERE space = ? AND task = ? AND id = ?`, store.JSON(e), c.Space, number, e.ID)
			journal.Erase(c, event)
			if t, err := Load(c, number); err == nil {
				erased, _ := json.Marshal(api.TaskOut{Task: t.View(c)}) // plain values
				c.EraseReplays(t.subject(), erased)
			}
		}
	}
}
