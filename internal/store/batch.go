package store

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

// batch is one database transaction, shared by a group of requests.
//
// Writes wait in pending until a read or the commit needs them, which lets
// PostgreSQL pipeline them. A refused request's writes are usually still there
// and are just dropped; only one that reads after writing needs a savepoint.
type batch struct {
	db       database
	conn     conn
	now      time.Time
	writable bool
	err      error // the first database failure, which dooms the batch

	upcoming []*write // the current request and those after it

	pending []statement
	mark    int         // where in pending the current request starts
	saved   bool        // the current request has a savepoint
	last    []statement // run just before the commit

	counters map[scoped]*counter
	bumps    []bump // by the current request
	memos    map[scoped]any
	wakes    map[Topic]struct{}
}

// scoped is a name within a space.
type scoped struct {
	space int64
	name  string
}

// request runs fn and undoes its effects if it fails.
func (b *batch) request(space int64, fn func(*Tx) error) error {
	b.mark, b.saved, b.bumps = len(b.pending), false, b.bumps[:0]
	lastMark := len(b.last)
	err := b.call(space, fn)
	if err != nil {
		b.pending, b.last = b.pending[:b.mark], b.last[:lastMark]
		b.undoBumps()
		clear(b.memos)
		if b.saved {
			b.pending = append(b.pending, statement{sql: "ROLLBACK TO request"})
		}
	}
	if b.saved {
		b.pending = append(b.pending, statement{sql: "RELEASE request"})
	}
	return err
}

func (b *batch) call(space int64, fn func(*Tx) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return fn(&Tx{Space: space, Now: b.now, batch: b})
}

func (b *batch) queue(list *[]statement, sql string, args []any) {
	if !b.writable {
		b.fail(errors.New("write in a read-only transaction: " + sql))
	}
	*list = append(*list, b.statement(sql, args))
}

func (b *batch) read(sql string, args []any) [][]any {
	read := b.statement(sql, args)
	if b.err != nil {
		return nil
	}
	if !b.saved && len(b.pending) > b.mark {
		b.pending = slices.Insert(b.pending, b.mark, statement{sql: "SAVEPOINT request"})
		b.saved = true
	}
	rows, err := b.conn.run(b.pending, &read)
	clear(b.pending)
	b.pending, b.mark = b.pending[:0], 0
	b.fail(err)
	return rows
}

func (b *batch) statement(sql string, args []any) statement {
	values := make([]any, len(args))
	for i, arg := range args {
		var err error
		values[i], err = toColumn(arg)
		b.fail(err)
	}
	return statement{sql, values}
}

func (b *batch) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}
