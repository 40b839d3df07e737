package trial

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/trial/report"
)

// history is all that a space recorded of a team's run.
type history struct {
	events []api.Event
	tasks  []api.Task
	asks   []api.Ask
	posts  []api.Post
	runs   []api.Run
}

// all reads every page of a list.
func all[In, T any](ctx context.Context, c *client.Client, op api.Op[In, api.List[T]], in func(api.Page) In) (items []T, err error) {
	for page := (api.Page{Limit: 200}); ; {
		list, err := client.Call(ctx, c, op, in(page))
		if items = append(items, list.Items...); err != nil || !list.More {
			return items, err
		}
		page.After = api.Cursor(list.Cursor)
	}
}

func readHistory(ctx context.Context, owner *client.Client) (h history, err error) {
	var errs [5]error
	h.events, errs[0] = all(ctx, owner, api.EventList, func(p api.Page) api.EventListIn { return api.EventListIn{Page: p} })
	h.tasks, errs[1] = all(ctx, owner, api.TaskList, func(p api.Page) api.TaskListIn { return api.TaskListIn{Page: p} })
	h.asks, errs[2] = all(ctx, owner, api.AskList, func(p api.Page) api.AskListIn { return api.AskListIn{Page: p} })
	h.posts, errs[3] = all(ctx, owner, api.PostList, func(p api.Page) api.PostListIn {
		return api.PostListIn{Page: p, Reading: api.Reading{Detail: api.Full}}
	})
	h.runs, errs[4] = all(ctx, owner, api.RunList, func(p api.Page) api.RunListIn { return api.RunListIn{Page: p} })
	for i := 0; i < len(h.tasks) && errs[1] == nil; i++ {
		var out api.TaskOut
		out, errs[1] = client.Call(ctx, owner, api.TaskGet, api.TaskGetIn{Task: h.tasks[i].Number, History: true})
		h.tasks[i] = out.Task
	}
	return h, cmp.Or(errs[:]...)
}

func (h history) save(dir string) error {
	return errors.Join(
		writeLines(dir, "events", h.events), writeLines(dir, "tasks", h.tasks), writeLines(dir, "asks", h.asks),
		writeLines(dir, "posts", h.posts), writeLines(dir, "runs", h.runs))
}

func writeLines[T any](dir, name string, items []T) error {
	var lines bytes.Buffer
	for _, item := range items {
		if err := json.NewEncoder(&lines).Encode(item); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, name+".jsonl"), lines.Bytes(), 0o600)
}

// observe fills a record in from the space, and keeps the space's own records beside it.
func (t *trial) observe(ctx context.Context, owner *client.Client, agents []string, record *report.Record) error {
	ended := time.Now()
	h, err := readHistory(ctx, owner)
	if err != nil {
		return err
	}
	record.Observed = h.measure(record.StartedAt, ended, t.manifest.Timeout, agents)
	for _, task := range h.tasks {
		if task.Result != nil && task.Upkeep == "" {
			record.Results = append(record.Results, report.Result{Title: task.Title, Result: task.Result.Text})
		}
	}
	for _, agent := range agents {
		mail, err := all(ctx, acting(owner, agent), api.InboxList, func(p api.Page) api.InboxListIn { return api.InboxListIn{Page: p} })
		if err != nil {
			return err
		}
		// Good news wakes nobody, so it is no fault that the last of it was never read.
		record.UndeliveredMail += len(slices.DeleteFunc(mail, func(item api.InboxItem) bool { return item.Quiet || !item.DeliveredAt.IsZero() }))
	}
	totals, err := client.Call(ctx, owner, api.RunSum, api.RunTotalsIn{})
	record.Runs = totals.Totals
	return cmp.Or(err, h.save(t.Folder.run(record.Slot)))
}

func (h history) measure(started, ended time.Time, timeout api.Duration, agents []string) (o report.Observed) {
	o.TimeUntilChecked = timeout
	unchecked := slices.ContainsFunc(h.tasks, func(t api.Task) bool {
		return t.Upkeep == "" && t.State != api.TaskAccepted && t.State != api.TaskRetired
	})
	taken := map[string]bool{}
	for _, e := range h.events {
		switch e.Type {
		case "task.accepted":
			if !unchecked {
				o.TimeUntilChecked = min(api.Duration(e.At.Sub(started)), timeout)
			}
		case "task.claimed":
			if taken[e.Subject] {
				o.WorkDoneTwice++
			}
			taken[e.Subject] = true
		case "task.rejected":
			o.WorkDoneTwice++
			taken[e.Subject] = false // the take that follows is the same rework
		case "ask.closed":
			if e.Facts["outcome"] == "adopted" && e.Facts["changed_artifact"] == true {
				o.AdviceAdopted++
			}
		case "ask.expired":
			o.AsksExpired++
		case "wakes.stopped":
			o.Loops++
		}
	}
	// One act can append several events, all at one time.
	acts := map[time.Time]bool{}
	for _, e := range h.events {
		if e.Actor != "" && !slices.Contains(agents, e.Actor) && e.At.After(started) {
			acts[e.At] = true
		}
	}
	o.Interventions = len(acts)
	for _, ask := range h.asks {
		over := cmp.Or(ask.AnsweredAt, ask.UpdatedAt)
		if ask.AnsweredAt.IsZero() && ask.State.Owed() {
			over = ended
		}
		o.TimeBlocked += api.Duration(over.Sub(ask.OpenedAt))
	}
	return o
}
