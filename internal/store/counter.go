package store

// counter is written once a batch, however many requests bump it.
type counter struct {
	stored, delta int64
	loaded        bool
}

type bump struct {
	counter *counter
	by      int64
}

// Bump adds to one of the space's counters, without reading it.
func (tx *Tx) Bump(name string, by int64) {
	c := tx.counter(name)
	c.delta += by
	tx.batch.bumps = append(tx.batch.bumps, bump{c, by})
}

// Count reads a counter. One that was never bumped is 0.
func (tx *Tx) Count(name string) int64 { return tx.Counts(name)[0] }

// Counts reads several counters in one query.
func (tx *Tx) Counts(names ...string) []int64 {
	var missing []string
	for _, name := range names {
		if c := tx.counter(name); !c.loaded {
			c.loaded = true
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		among, args := Among(missing)
		for _, row := range tx.Query(`SELECT name, value FROM counters WHERE name IN `+among+` AND space = ?`, append(args, tx.Space)...) {
			var name string
			var value int64
			row.Scan(&name, &value)
			tx.counter(name).stored = value
		}
	}
	values := make([]int64, len(names))
	for i, name := range names {
		c := tx.counter(name)
		values[i] = c.stored + c.delta
	}
	return values
}

// NextNumber hands out 1, 2, 3 and so on, with no gap and no reuse.
func (tx *Tx) NextNumber(name string) int64 {
	tx.Bump(name, 1)
	return tx.Count(name)
}

func (tx *Tx) counter(name string) *counter {
	b, key := tx.batch, scoped{tx.Space, name}
	c := b.counters[key]
	if c == nil {
		if b.counters == nil {
			b.counters = map[scoped]*counter{}
		}
		c = &counter{}
		b.counters[key] = c
	}
	return c
}

func (b *batch) undoBumps() {
	for _, bump := range b.bumps {
		bump.counter.delta -= bump.by
	}
}

func (b *batch) counterWrites() (writes []statement) {
	for key, c := range b.counters {
		if c.delta != 0 {
			writes = append(writes, statement{
				`INSERT INTO counters (space, name, value) VALUES (?, ?, ?)
				 ON CONFLICT (space, name) DO UPDATE SET value = counters.value + excluded.value`,
				[]any{key.space, key.name, c.delta},
			})
		}
	}
	return writes
}
