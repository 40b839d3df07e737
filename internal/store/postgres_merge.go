package store

import (
	"math/bits"
	"strings"
)

// mergeInserts turns each run of plain inserts into a few statements of many
// rows, since starting a statement costs PostgreSQL more than a row does. The
// order within such a run does not matter: the schema has no foreign keys or triggers.
func mergeInserts(writes []statement) []statement {
	var merged []statement
	var order []string
	rows := map[string][][]any{}
	flush := func() {
		for _, sql := range order {
			merged = appendRows(merged, sql, rows[sql])
		}
		order = order[:0]
		clear(rows)
	}
	for _, w := range writes {
		if rows[w.sql] == nil {
			if _, plain := valuesOf(w.sql); !plain {
				flush()
				merged = append(merged, w)
				continue
			}
			order = append(order, w.sql)
		}
		rows[w.sql] = append(rows[w.sql], w.args)
	}
	flush()
	return merged
}

// valuesOf returns the row of an insert that reads nothing and meets no conflict.
func valuesOf(sql string) (row string, plain bool) {
	head, row, found := strings.Cut(sql, "VALUES (")
	return "(" + row, found && strings.HasPrefix(strings.TrimSpace(head), "INSERT") && !strings.Contains(row, "SELECT") && !strings.Contains(row, "ON CONFLICT")
}

// appendRows uses powers of two, so that few statements are prepared.
func appendRows(merged []statement, sql string, rows [][]any) []statement {
	const most = 32
	row, _ := valuesOf(sql)
	for len(rows) > 0 {
		n := min(most, 1<<(bits.Len(uint(len(rows)))-1))
		s := statement{sql: sql + strings.Repeat(","+row, n-1), args: make([]any, 0, n*len(rows[0]))}
		for _, args := range rows[:n] {
			s.args = append(s.args, args...)
		}
		merged, rows = append(merged, s), rows[n:]
	}
	return merged
}
