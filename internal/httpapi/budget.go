package httpapi

import (
	"net/http"
	"sync"

	"rota/api"
)

// One caller has room for the largest request, and leaves some to the others.
const wholeBudget, callersShare = 96 << 20, api.MaxLargeRequest

// budget bounds the large bodies that are in memory at once.
type budget struct {
	mu       sync.Mutex
	held     int64
	byCaller map[api.Credentials]int64
}

// answers are the process's, as its memory is.
var answers budget

// take charges bytes to the caller of r, who must give them back unless it is refused.
func (b *budget) take(r *http.Request, bytes int64) error {
	caller := Credentials(r.Header)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held+bytes > wholeBudget || b.byCaller[caller]+bytes > callersShare {
		return api.Errorf(api.Unavailable, "the server is busy with other large requests").WithFix("Repeat the call shortly.")
	}
	if b.byCaller == nil {
		b.byCaller = map[api.Credentials]int64{}
	}
	b.held, b.byCaller[caller] = b.held+bytes, b.byCaller[caller]+bytes
	return nil
}

func (b *budget) giveBack(r *http.Request, bytes int64) {
	if bytes == 0 {
		return
	}
	caller := Credentials(r.Header)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held -= bytes
	if b.byCaller[caller] -= bytes; b.byCaller[caller] == 0 {
		delete(b.byCaller, caller)
	}
}

// withRoom runs send, which writes a read's answer, unless clients that are slow
// to take theirs have filled the budget. A write's answer is never held back.
func withRoom(w http.ResponseWriter, r *http.Request, answer []byte, send func()) {
	if size := min(int64(len(answer)), callersShare); size > api.SmallRequest {
		if err := answers.take(r, size); err != nil {
			Refuse(w, err)
			return
		}
		defer answers.giveBack(r, size)
	}
	send()
}
