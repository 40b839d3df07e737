package httpapi

import (
	"io"
	"net"
	"net/http"
	"time"

	"rota/api"
)

// A client gets this long to send or take anything, and a second more for each
// slowestRate bytes. Waits and streams stay open, since nothing moves in them.
var patience = 20 * time.Second

const slowestRate = 32 << 10

func allowance(bytes int64) time.Duration {
	return patience + time.Duration(bytes/slowestRate)*time.Second
}

// Pace drops a request whose body comes too slowly, and refuses a large one
// while others fill the budget.
func Pace(next http.Handler) http.Handler {
	var bodies budget
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength == 0 {
			next.ServeHTTP(w, r)
			return
		}
		body := &pacedBody{ReadCloser: r.Body, control: http.NewResponseController(w), started: time.Now(), request: r, budget: &bodies}
		defer body.release()
		_ = body.control.SetReadDeadline(body.started.Add(allowance(0)))
		r.Body = body
		next.ServeHTTP(w, r)
		body.discardRest()
	})
}

type pacedBody struct {
	io.ReadCloser
	control       *http.ResponseController
	started       time.Time
	read, charged int64
	ended         bool
	request       *http.Request
	budget        *budget
}

func (b *pacedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.read += int64(n); b.read > api.SmallRequest {
		// A restore streams more than any call holds, and keeps none of it.
		charge := min(b.read, api.MaxLargeRequest) - b.charged
		if busy := b.budget.take(b.request, charge); busy != nil {
			b.release() // at once, so that another may finish
			return n, busy
		}
		b.charged += charge
	}
	if b.ended = err != nil; !b.ended { // at the end of the body, net/http lifts the deadline
		_ = b.control.SetReadDeadline(b.started.Add(allowance(b.read)))
	}
	return n, err
}

func (b *pacedBody) release() {
	b.budget.giveBack(b.request, b.charged)
	b.charged = 0
}

// discardRest lets a client that was refused go on sending for a while. Many read
// only after they have sent all, and would see a broken pipe and not the refusal.
func (b *pacedBody) discardRest() {
	b.release()
	if neverAsked := b.read == 0 && b.request.Header.Get("Expect") != ""; !b.ended && !neverAsked && b.control.Flush() == nil {
		_ = b.control.SetReadDeadline(time.Now().Add(patience))
		_, _ = io.Copy(io.Discard, b.ReadCloser)
	}
}

// Impatient makes a listener's connections give up on a client that does not read.
func Impatient(l net.Listener) net.Listener { return impatientListener{l} }

type impatientListener struct{ net.Listener }

func (l impatientListener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return impatientConn{c}, nil
}

type impatientConn struct{ net.Conn }

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(allowance(int64(len(p)))))
	return c.Conn.Write(p)
}

// CloseWrite lets net/http get a refusal through to a client that is still sending.
func (c impatientConn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}
