package store

import "time"

const (
	pageSize   = 4096
	usualLog   = 16 << 20
	longestLog = 48 << 20
)

// rest copies the write-ahead log into the file once it has grown. SQLite would
// do that inside the commit, before the callers have their answers.
//
// Readers that always overlap keep the log from starting over. The writer then
// waits for them, but not long: one outside rota may never finish.
func (db *sqliteDB) rest() {
	c := <-db.writer
	defer func() { db.writer <- c }()
	size := c.checkpoint("NOOP")
	if size >= usualLog {
		size = c.checkpoint("PASSIVE")
	}
	switch {
	case size <= longestLog:
		db.logLimit = longestLog
	case size > db.logLimit:
		db.logLimit = c.truncateLog() + longestLog
	}
}

// truncateLog returns the bytes that are left in the log. It does its own waiting:
// SQLite's waits for one reader's slot, which newer readers can keep taken for ever.
func (c *sqliteConn) truncateLog() (size int64) {
	_, _ = c.run([]statement{{sql: "PRAGMA busy_timeout = 0"}}, nil)
	for giveUp := time.Now().Add(2 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		if size = c.checkpoint("TRUNCATE"); size == 0 || time.Now().After(giveUp) {
			break
		}
	}
	_, _ = c.run([]statement{{sql: "PRAGMA busy_timeout = 10000"}}, nil)
	return size
}

// checkpoint returns the bytes in the log. If it fails, on a full disk say, the
// next commit's will try again.
func (c *sqliteConn) checkpoint(mode string) int64 {
	rows, err := c.run(nil, &statement{sql: "PRAGMA wal_checkpoint(" + mode + ")"})
	if err != nil {
		return 0
	}
	return rows[0][1].(int64) * pageSize
}
