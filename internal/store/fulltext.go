package store

import (
	"strings"
	"unicode"
)

// fullText holds one database's statements on its text index.
type fullText struct {
	add    string // id, words
	remove string // id
	match  string // query, lowest id, highest id, limit
	query  func(words []string) string
}

// Index makes text findable under id when the transaction commits. Writing the
// index last keeps savepoints from flushing it again and again.
func (tx *Tx) Index(id int64, text string) {
	b := tx.batch
	b.queue(&b.last, b.db.fullText().add, []any{id, words(text)})
}

// Unindex erases what was indexed under id.
func (tx *Tx) Unindex(id int64) {
	b := tx.batch
	b.queue(&b.last, b.db.fullText().remove, []any{id})
}

// Match returns the ids from high down to low whose text has every word of the
// query. Any text is a valid query.
func (tx *Tx) Match(query string, low, high int64, limit int) []int64 {
	w := strings.Fields(words(query))
	if len(w) == 0 {
		return nil
	}
	ft := tx.batch.db.fullText()
	return Column[int64](tx, ft.match, ft.query(w), low, high, limit)
}

// words leaves only spaces between the words of a text. The engines would
// otherwise disagree about paths, hosts and hyphens.
func words(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return ' '
	}, text)
}
