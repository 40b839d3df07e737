package store

import (
	"strings"
	"unicode"
)

// fullText holds one database's statements on a text index, whose name stands for {index}.
type fullText struct {
	add    string // id, words
	remove string // id
	match  string // query, lowest id, highest id, limit
	query  func(words []string) string
}

func onIndex(sql, index string) string { return strings.ReplaceAll(sql, "{index}", index) }

// Index makes text findable under id when the transaction commits. Writing the
// index last keeps savepoints from flushing it again and again.
func (tx *Tx) Index(index string, id int64, text string) {
	b := tx.batch
	b.queue(&b.last, onIndex(b.db.fullText().add, index), []any{id, words(text)})
}

// Unindex erases what was indexed under id.
func (tx *Tx) Unindex(index string, id int64) {
	b := tx.batch
	b.queue(&b.last, onIndex(b.db.fullText().remove, index), []any{id})
}

// UnindexRange erases all that is indexed from one id to another.
func (tx *Tx) UnindexRange(index string, low, high int64) {
	b := tx.batch
	b.queue(&b.last, strings.Replace(onIndex(b.db.fullText().remove, index), "= ?", "BETWEEN ? AND ?", 1), []any{low, high})
}

// Match returns the ids from high down to low whose text has every word of the
// query, and the marks. Any text is a valid query; one without words finds nothing.
func (tx *Tx) Match(index, query string, low, high int64, limit int, marks ...string) []int64 {
	w := strings.Fields(words(query))
	if len(w) == 0 {
		return nil
	}
	ft := tx.batch.db.fullText()
	return Column[int64](tx, onIndex(ft.match, index), ft.query(append(w, marks...)), low, high, limit)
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
