package store

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Plan is how the database would run a statement.
type Plan struct {
	Reads []Read
	Sorts bool // it orders rows that no index has in that order
}

// Read is one table's part in a Plan.
type Read struct {
	Table, Index string
	Partial      bool     // the index holds only some of the table's rows
	Equal        []string // the index's leading columns that are given
	Small        bool     // the plan was made for so few rows that any would do
}

// QueryPlans returns the plan of each statement that has read a table so far, so
// that a test can hold them to their indexes.
func (s *Store) QueryPlans(ctx context.Context) (map[string]Plan, error) {
	var statements []string
	collect := func(sql, _ any) bool {
		if text := sql.(string); strings.Contains(text, "WHERE") || strings.Contains(text, "FROM") {
			statements = append(statements, text)
		}
		return true
	}
	plans := map[string]Plan{}
	if db, is := s.db.(*postgresDB); is {
		db.numbered.Range(collect)
		return plans, db.explain(ctx, statements, plans)
	}
	s.db.(*sqliteDB).seen.Range(collect)
	return plans, s.Read(ctx, ServerWide, func(tx *Tx) error {
		for _, sql := range statements {
			plans[sql] = explainSQLite(tx, sql)
		}
		return nil
	})
}

func explainSQLite(tx *Tx, sql string) (plan Plan) {
	reads := regexp.MustCompile(`^(?:SCAN|SEARCH) (\w+)(?: USING (?:PRIMARY KEY|(?:COVERING )?INDEX (\w+)))?(?: \((.*)\))?`)
	for _, row := range tx.Query("EXPLAIN QUERY PLAN "+sql, slices.Repeat([]any{"?"}, strings.Count(sql, "?"))...) {
		var step string
		row.Scan(new(int64), new(int64), new(int64), &step)
		plan.Sorts = plan.Sorts || step == "USE TEMP B-TREE FOR ORDER BY"
		parts := reads.FindStringSubmatch(step)
		if parts == nil {
			continue
		}
		r := Read{Table: parts[1], Index: parts[2]}
		if alias := regexp.MustCompile(`(?:FROM|JOIN) (\w+) ` + r.Table + `\b`).FindStringSubmatch(sql); alias != nil {
			r.Table = alias[1]
		}
		tx.Get(`SELECT partial FROM pragma_index_list(?) WHERE name = ?`, r.Table, r.Index).Scan(&r.Partial)
		for term := range strings.SplitSeq(parts[3], " AND ") {
			if column, equal := strings.CutSuffix(term, "=?"); equal {
				r.Equal = append(r.Equal, column)
			}
		}
		plan.Reads = append(plan.Reads, r)
	}
	return plan
}

// postgresNode is a step in the output of EXPLAIN.
type postgresNode struct {
	Type      string `json:"Node Type"`
	Table     string `json:"Relation Name"`
	Index     string `json:"Index Name"`
	Condition string `json:"Index Cond"`
	Plans     []postgresNode
}

// explain gives the generic plans, which are the ones in use, for fresh statistics.
func (db *postgresDB) explain(ctx context.Context, statements []string, plans map[string]Plan) error {
	conn, err := pgx.ConnectConfig(ctx, db.readers.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, "ANALYZE"); err != nil {
		return err
	}
	for _, sql := range statements {
		execute := "EXPLAIN (FORMAT JSON) EXECUTE explained"
		if n := strings.Count(sql, "?"); n > 0 {
			execute += "(NULL" + strings.Repeat(", NULL", n-1) + ")"
		}
		var out []struct{ Plan postgresNode }
		var plan Plan
		if _, err = conn.Prepare(ctx, "explained", db.number(sql)); err == nil {
			err = conn.QueryRow(ctx, execute, pgx.QueryExecModeExec).Scan(&out)
		}
		if err == nil {
			err = out[0].Plan.addTo(ctx, conn, &plan)
		}
		if err == nil {
			err = conn.Deallocate(ctx, "explained")
		}
		if err != nil {
			return err
		}
		plans[sql] = plan
	}
	return nil
}

func (n postgresNode) addTo(ctx context.Context, conn *pgx.Conn, plan *Plan) error {
	switch {
	case n.Type == "Sort":
		plan.Sorts = true
	case n.Type == "Seq Scan":
		plan.Reads = append(plan.Reads, Read{Table: n.Table})
	case n.Index != "":
		r, columns := Read{Index: n.Index}, []string{}
		err := conn.QueryRow(ctx, `
			SELECT indrelid::regclass::text, indpred IS NOT NULL, (SELECT reltuples < 1500 FROM pg_class WHERE oid = indrelid),
				ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = indexrelid ORDER BY attnum)
			FROM pg_index WHERE indexrelid = $1::text::regclass`, n.Index).Scan(&r.Table, &r.Partial, &r.Small, &columns)
		if err != nil {
			return err
		}
		for _, column := range columns {
			if !strings.Contains(n.Condition, "("+column+" = ") {
				break
			}
			r.Equal = append(r.Equal, column)
		}
		plan.Reads = append(plan.Reads, r)
	}
	for _, child := range n.Plans {
		if err := child.addTo(ctx, conn, plan); err != nil {
			return err
		}
	}
	return nil
}
