package journal_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"rota/api"
	"rota/internal/core/journal"
	. "rota/internal/rotatest"
)

func TestConcurrentWritesFormOneChainThatAWaitingReaderFollows(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		const writes = 40
		total := team.Events() + writes
		var writers sync.WaitGroup
		defer writers.Wait()
		for i := range writes {
			writers.Go(func() {
				// A refusal in between must leave no gap.
				_, refused := Try(team.Owner, api.TaskAdd, api.NewTask{Title: "Refused", After: []api.TaskRef{"nowhere"}})
				if _, err := Try(team.Owner, api.TaskAdd, api.NewTask{Title: fmt.Sprint("private words ", i)}); err != nil || refused == nil {
					t.Error(err, refused)
				}
			})
		}

		var previous []byte
		in := api.EventListIn{Wait: api.Duration(time.Minute)}
		for seq := int64(1); seq <= total; {
			page := Do(team.Owner, api.EventList, in)
			in.After = api.Cursor(page.Cursor)
			for _, e := range page.Items {
				record := journal.Record{Seq: seq, At: e.At, Type: e.Type, Actor: e.Actor, Subject: e.Subject}
				if facts, err := json.Marshal(e.Facts); err == nil && len(e.Facts) > 0 {
					record.Facts = string(facts)
				}
				record.Digest, _ = hex.DecodeString(e.Digest)
				previous = record.Chain(previous)
				Equal(t, e.Hash, hex.EncodeToString(previous))
				Equal(t, strings.Contains(fmt.Sprint(e), "private words"), false)
				seq++
			}
		}
	})
}
