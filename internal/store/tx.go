package store

import (
	"fmt"
	"strings"
	"time"
)

// Tx is one request's view of a transaction.
//
// Its methods return no errors. After a database failure reads find nothing,
// the transaction is rolled back, and Read or Write reports the failure in
// place of whatever the rule concluded. Rules thus return only refusals.
//
// Queries use ? for every argument. Columns are BIGINT, TEXT or BLOB, and never
// NULL: booleans are 0 or 1, times are microseconds with 0 for none, and lists
// and objects go through JSON.
type Tx struct {
	Space int64
	Now   time.Time // read once for the transaction
	batch *batch
}

// In returns the same transaction, scoped to another space. On PostgreSQL it
// does not hold that space's lock, so write through it only to a new space.
func (tx *Tx) In(space int64) *Tx { return &Tx{Space: space, Now: tx.Now, batch: tx.batch} }

// Exec writes. Later reads in the transaction see the change.
func (tx *Tx) Exec(sql string, args ...any) { tx.batch.queue(&tx.batch.pending, sql, args) }

// Update writes those of the columns whose values differ from the last columns
// of before, and returns the new before. SQLite rewrites each index on a column
// that an update names, changed or not. With a zero before, it writes them all.
func (tx *Tx) Update(table, columns string, values []any, before Row, where string, args ...any) Row {
	now := tx.batch.statement("", values).args
	sql := append(make([]byte, 0, 512), "UPDATE "+table+" SET "...)
	changed := make([]any, 0, len(now)+len(args))
	for i, value := range now {
		var column string
		column, columns, _ = strings.Cut(columns, ",")
		if before.values == nil || before.values[len(before.values)-len(now)+i] != value {
			sql, changed = append(append(sql, column...), " = ?,"...), append(changed, value)
		}
	}
	if len(changed) > 0 {
		tx.Exec(string(sql[:len(sql)-1])+" WHERE "+where, append(changed, args...)...)
	}
	return Row{now, tx.batch}
}

// Query returns every row of a result.
func (tx *Tx) Query(sql string, args ...any) []Row {
	values := tx.batch.read(sql, args)
	rows := make([]Row, len(values))
	for i := range values {
		rows[i] = Row{values[i], tx.batch}
	}
	return rows
}

// Get returns the first row of a result, whose Scan reports whether there is one.
func (tx *Tx) Get(sql string, args ...any) Row {
	if values := tx.batch.read(sql, args); len(values) > 0 {
		return Row{values[0], tx.batch}
	}
	return Row{}
}

// Column returns the values of a one-column result.
func Column[T any](tx *Tx, sql string, args ...any) []T {
	rows := tx.Query(sql, args...)
	values := make([]T, len(rows))
	for i, row := range rows {
		row.Scan(&values[i])
	}
	return values
}

// Row is one row of a result.
type Row struct {
	values []any
	batch  *batch
}

// Scan copies the leading columns into dest, and reports whether the row exists.
func (r Row) Scan(dest ...any) bool {
	if r.batch == nil {
		return false
	}
	for i, d := range dest {
		if err := fromColumn(r.values[i], d); err != nil {
			r.batch.fail(fmt.Errorf("%w: %w", ErrMalformed, err))
		}
	}
	return true
}

// Among returns "(?,?,...)" and its arguments, for IN. Values must not be empty.
// The last is repeated up to a power of two, so that few statements are prepared.
func Among[T any](values []T) (string, []any) {
	size := 1
	for size < len(values) {
		size *= 2
	}
	args := make([]any, size)
	for i := range args {
		args[i] = values[min(i, len(values)-1)]
	}
	return "(?" + strings.Repeat(",?", size-1) + ")", args
}

// Memo loads a value once for all the requests that share a transaction. Whoever
// changes what it stands for must change the value too, or call Forget.
func Memo[T any](tx *Tx, name string, load func() T) T {
	b, key := tx.batch, scoped{tx.Space, name}
	if v, ok := b.memos[key]; ok {
		return v.(T)
	}
	v := load()
	if b.memos == nil {
		b.memos = map[scoped]any{}
	}
	b.memos[key] = v
	return v
}

// Forget drops every memo.
func (tx *Tx) Forget() { clear(tx.batch.memos) }
