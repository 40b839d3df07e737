package service

import (
	"cmp"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/post"
	"rota/internal/core/search"
	"rota/internal/core/task"
)

func init() { handle(api.Search, find) }

// find lists an exact match of an old id first, then tasks, then posts.
func find(c *core.Call, in *api.SearchIn) (api.List[api.Hit], error) {
	skip, err := core.AfterNumber(in.Page)
	if err != nil {
		return api.List[api.Hit]{}, err
	}
	low, high := search.Posts, search.Tasks
	switch in.Kind {
	case "task":
		low = search.Tasks
	case "post":
		high = search.Posts
	}
	places := search.Find(c, in.Q, low, high)
	capped := len(places) == core.CountCap
	if t := task.BySource(c, strings.TrimSpace(in.Q)); t != nil && high == search.Tasks && t.State != api.TaskDeleted {
		exact := search.PlaceOf(search.Tasks, t.Number)
		places = slices.Insert(slices.DeleteFunc(places, func(p search.Place) bool { return p == exact }), 0, exact)
	}
	rest := places[min(int(skip), len(places)):]
	hits := make([]api.Hit, min(len(rest), in.Size()+1))
	for i := range hits {
		if hits[i], err = describe(c, rest[i]); err != nil {
			return api.List[api.Hit]{}, err
		}
	}
	list := core.PageOf(in.Page, hits, int64(len(places)), func(api.Hit) string { return core.NumberCursor(skip + int64(min(len(hits), in.Size()))) })
	list.TotalCapped = capped
	return list, nil
}

func describe(c *core.Call, p search.Place) (api.Hit, error) {
	if p.Kind() == search.Posts {
		found, err := post.Load(c, p.Number())
		return api.Hit{Kind: "post", Number: found.Number, Title: cmp.Or(found.Title, core.Headline(found.Body)), Byline: found.Byline}, err
	}
	t, err := task.Load(c, p.Number())
	if err != nil {
		return api.Hit{}, err
	}
	return api.Hit{Kind: "task", Number: t.Number, State: string(t.State), Source: t.Source, Title: t.Title, Byline: t.Byline}, nil
}
