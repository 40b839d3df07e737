package service

import (
	"cmp"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/doc"
	"rota/internal/core/post"
	"rota/internal/core/search"
	"rota/internal/core/task"
)

func init() { handle(api.Search, find) }

// countedAhead is how many matches beyond the cursor enter the total.
const countedAhead = 1000

// find lists exact matches of a fingerprint or an old id first, then tasks,
// documents and posts.
func find(c *core.Call, in *api.SearchIn) (api.List[api.Hit], error) {
	skip, err := core.AfterNumber(in.Page)
	if err != nil {
		return api.List[api.Hit]{}, err
	}
	if in.Q == "" && in.Fingerprint == "" {
		return api.List[api.Hit]{}, api.Errorf(api.Invalid, "there is nothing to search for").WithFix("Give q, fingerprint or both.").With("field", "q")
	}
	low, high := search.Posts, search.Posts
	switch in.Kind {
	case "":
		high = search.Tasks
	case "task":
		low, high = search.Tasks, search.Tasks
	case "doc":
		low, high = search.Documents, search.Documents
	}
	exact := exactMatches(c, in, low, high)
	limit, ofOneKind := int(min(skip, core.CountCap))+countedAhead, high == search.Posts && in.Kind != "post"
	var marks []string
	if ofOneKind {
		marks = []string{post.KindMark(api.PostKind(in.Kind))}
	}
	matches := search.Find(c, in.Q, low, high, limit, marks...)
	capped := len(matches) == limit || len(exact) >= core.CountCap
	isExact := map[search.Place]bool{}
	for _, p := range exact {
		isExact[p] = true
	}
	places := slices.Concat(exact, slices.DeleteFunc(matches, func(p search.Place) bool { return isExact[p] }))
	if ofOneKind { // exact matches have not been sifted, and a text may spell out a mark
		places = postPlaces(post.OfKind(c, postNumbers(places), api.PostKind(in.Kind)))
	}

	rest := places[min(int(skip), len(places)):]
	rest = rest[:min(len(rest), in.Size()+1)]
	hits := describe(c, rest)
	for i := range hits {
		hits[i].Exact = isExact[rest[i]]
	}
	page := core.AbridgePage(in.Page, in.Reading, hits, func(h *api.Hit) []*string { return []*string{&h.Title} })
	list := core.PageOf(page, hits, int64(len(places)), func(api.Hit) string { return core.NumberCursor(skip + int64(min(len(hits), page.Size()))) })
	list.TotalCapped = capped
	return list, nil
}

func exactMatches(c *core.Call, in *api.SearchIn, low, high search.Kind) (exact []search.Place) {
	q := strings.TrimSpace(in.Q)
	if low == search.Posts {
		exact = postPlaces(post.Marked(c, cmp.Or(in.Fingerprint, q)))
	}
	if high == search.Tasks && q != "" {
		if t := task.BySource(c, q); t != nil && t.State != api.TaskDeleted {
			exact = append(exact, search.Place{Kind: search.Tasks, Number: t.Number})
		}
	}
	return exact
}

func postPlaces(numbers []int64) []search.Place {
	places := make([]search.Place, len(numbers))
	for i, n := range numbers {
		places[i] = search.Place{Kind: search.Posts, Number: n}
	}
	return places
}

func postNumbers(places []search.Place) []int64 { return numbersOf(places, search.Posts) }

func numbersOf(places []search.Place, kind search.Kind) (numbers []int64) {
	for _, p := range places {
		if p.Kind == kind {
			numbers = append(numbers, p.Number)
		}
	}
	return numbers
}

func describe(c *core.Call, places []search.Place) []api.Hit {
	hits := make([]api.Hit, len(places))
	for _, t := range task.LoadAll(c, numbersOf(places, search.Tasks)) {
		hits[slices.Index(places, search.Place{Kind: search.Tasks, Number: t.Number})] = api.Hit{
			Kind: "task", Number: t.Number, State: string(t.State), Source: t.Source, Title: t.Title, Byline: t.Byline,
		}
	}
	posts := post.LoadAll(c, postNumbers(places))
	for i, place := range places {
		switch place.Kind {
		case search.Posts:
			p := posts[place.Number]
			hits[i] = api.Hit{Kind: "post", Number: p.Number, PostKind: p.Kind, Title: post.Headline(p).Text, Byline: p.Byline}
			switch {
			case p.Retracted:
				hits[i].State = "retracted"
			case p.ReplacedBy != 0:
				hits[i].State = "replaced"
			case p.Rejected:
				hits[i].State = "rejected"
			}
		case search.Documents:
			v := doc.Indexed(c, place.Number)
			hits[i] = api.Hit{Kind: "doc", Name: v.Name, Number: v.Number, Title: core.Headline(v.Summary), Byline: v.Byline}
		}
	}
	return hits
}
