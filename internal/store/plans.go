package store

import (
	"context"
	"strings"
)

// QueryPlans returns the steps of SQLite's plan for each statement that has run
// so far, so that a test can hold them to their indexes. On PostgreSQL it is empty.
func (s *Store) QueryPlans(ctx context.Context) (map[string][]string, error) {
	plans := map[string][]string{}
	db, isSQLite := s.db.(*sqliteDB)
	if !isSQLite {
		return plans, nil
	}
	db.seen.Range(func(sql, _ any) bool {
		if text := sql.(string); strings.Contains(text, "WHERE") || strings.Contains(text, "FROM") {
			plans[text] = nil
		}
		return true
	})
	return plans, s.Read(ctx, ServerWide, func(tx *Tx) error {
		for sql := range plans {
			unknown := make([]any, strings.Count(sql, "?"))
			for i := range unknown {
				unknown[i] = "?"
			}
			for _, row := range tx.Query("EXPLAIN QUERY PLAN "+sql, unknown...) {
				var ignored int64
				var step string
				row.Scan(&ignored, &ignored, &ignored, &step)
				plans[sql] = append(plans[sql], step)
			}
		}
		return nil
	})
}
