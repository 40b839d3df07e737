package store

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// A notification is the sending node's name, then a line for each topic.
const maxNotification = 7000

func (db *postgresDB) announce(topics []Topic) (writes []statement) {
	for len(topics) > 0 {
		payload := []byte(db.node)
		for ; len(topics) > 0 && len(payload) < maxNotification; topics = topics[1:] {
			payload = append(strconv.AppendInt(append(payload, '\n'), topics[0].Space, 10), " "+topics[0].Name...)
		}
		writes = append(writes, statement{`SELECT pg_notify('rota', ?)`, []any{string(payload)}})
	}
	return writes
}

// listen relays other nodes' wakes to the hub until stop is called.
func listen(config *pgx.ConnConfig, node string, h *hub) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			err := relay(ctx, config, node, h)
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
				slog.Warn("listening to PostgreSQL again", "after", err)
			}
		}
	}()
	return func() { cancel(); <-done }
}

func relay(ctx context.Context, config *pgx.ConnConfig, node string, h *hub) error {
	c, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = c.Close(ctx) }()
	if _, err := c.Exec(ctx, "LISTEN rota"); err != nil {
		return err
	}
	h.wakeAll() // anything may have happened while nobody listened
	for {
		n, err := c.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		sender, lines, _ := strings.Cut(n.Payload, "\n")
		if sender == node {
			continue
		}
		var topics []Topic
		for line := range strings.SplitSeq(lines, "\n") {
			number, name, _ := strings.Cut(line, " ")
			if space, err := strconv.ParseInt(number, 10, 64); err == nil {
				topics = append(topics, Topic{space, name})
			}
		}
		h.wake(topics)
	}
}
