package core

import "rota/api"

// Abridge shortens texts to what a reading asks for, spending its budget on them
// in order, and reports whether the budget cut any.
func Abridge(r api.Reading, texts ...*string) (shortened bool) {
	left := r.Budget * api.BytesPerToken
	for _, text := range texts {
		if r.Detail == api.Headlines {
			*text = Headline(*text)
		}
		if r.Budget > 0 && len(*text) > left {
			*text, shortened = Cut(*text, left), true
		}
		left -= len(*text)
	}
	return shortened
}

// AbridgePage is Abridge for a list: it shortens the page, and never cuts an item.
func AbridgePage[T any](p api.Page, r api.Reading, items []T, texts func(*T) []*string) api.Page {
	for i := range items {
		Abridge(api.Reading{Detail: r.Detail}, texts(&items[i])...)
	}
	return Afford(p, r, items, func(item T) (size int) {
		for _, text := range texts(&item) {
			size += len(*text)
		}
		return size
	})
}
