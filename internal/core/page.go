package core

import (
	"strconv"
	"strings"

	"rota/api"
)

// CountCap bounds the count of a list whose filter has no counter.
const CountCap = 10_000

// AfterNumber reads the cursor of a list that is ordered by a number; 0 if none.
func AfterNumber(p api.Page) (int64, error) {
	if p.After == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(string(p.After), 10, 64)
	if err != nil || n < 0 {
		return 0, api.Errorf(api.Invalid, "after is not a cursor of this list: %.40q", p.After).
			WithFix("Pass the cursor of the previous page as it came.").With("field", "after")
	}
	return n, nil
}

// NumberCursor is the cursor that AfterNumber reads.
func NumberCursor(n int64) string { return strconv.FormatInt(n, 10) }

// PageOf makes a page from items that were read with a limit of p.Size()+1.
func PageOf[T any](p api.Page, items []T, total int64, cursor func(T) string) api.List[T] {
	list := api.List[T]{Items: items, Total: total, More: len(items) > p.Size()}
	if list.More {
		list.Items = items[:p.Size()]
	}
	if n := len(list.Items); n > 0 {
		list.Cursor = api.OrNull(cursor(list.Items[n-1]))
	}
	return list
}

// Afford shortens a page to the items whose text fits a budget, but at least one.
func Afford[T any](p api.Page, r api.Reading, items []T, bytes func(T) int) api.Page {
	left := r.Budget * api.BytesPerToken
	for i := 0; r.Budget > 0 && i < min(len(items), p.Size()); i++ {
		if left -= bytes(items[i]); left < 0 {
			p.Limit = max(i, 1)
		}
	}
	return p
}

// Cut shortens text to at most n bytes, between characters.
func Cut(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:max(n, 0)], "")
}

// Headline is the start of text's first line, with an ellipsis if there is more.
func Headline(text string) string {
	text = strings.TrimSpace(text)
	line, _, _ := strings.Cut(text, "\n")
	if line = Cut(line, 160); line != text {
		return line + "…"
	}
	return line
}
