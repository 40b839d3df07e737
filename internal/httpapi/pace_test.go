package httpapi

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"rota/api"
)

func paced(t *testing.T, handler http.HandlerFunc) (dial func(request string) net.Conn) {
	s := httptest.NewUnstartedServer(Pace(handler))
	s.Listener = Impatient(s.Listener)
	s.Start()
	t.Cleanup(s.Close)
	return func(request string) net.Conn {
		c, err := net.Dial("tcp", s.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = c.Close() })
		go func() { _, _ = io.WriteString(c, request) }()
		return c
	}
}

func post(length int, body string) string {
	return fmt.Sprintf("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", length, body)
}

// Not parallel: it changes patience.
func TestSlowClientsAreShedAndWaitersAreNot(t *testing.T) {
	usual := patience
	t.Cleanup(func() { patience = usual })
	patience = 300 * time.Millisecond
	ended := make(chan error)

	paced(t, func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.ReadAll(r.Body)
		ended <- err
	})(post(100, "and then nothing"))
	if <-ended == nil {
		t.Error("a body that never came was read")
	}

	paced(t, func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for err == nil {
			_, err = w.Write(make([]byte, 8<<10))
		}
		ended <- err
	})(post(0, ""))
	<-ended

	waiter := paced(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		select {
		case <-time.After(2 * patience):
			w.WriteHeader(http.StatusNoContent)
		case <-r.Context().Done():
		}
	})(post(2, "{}"))
	if status, _ := bufio.NewReader(waiter).ReadString('\n'); !strings.Contains(status, "204") {
		t.Errorf("a waiter got %q", status)
	}
}

func TestARefusalReachesAClientThatSendsAllBeforeItReads(t *testing.T) {
	c := paced(t, func(w http.ResponseWriter, _ *http.Request) { Refuse(w, api.Errorf(api.TooLarge, "no")) })("")
	_, err := io.WriteString(c, post(60<<20, strings.Repeat("x", 60<<20)))
	if status, _ := bufio.NewReader(c).ReadString('\n'); err != nil || !strings.Contains(status, "413") {
		t.Errorf("the client got %q, %v", status, err)
	}
}

func TestLargeBodiesShareABudgetAndSmallOnesPass(t *testing.T) {
	read, release := make(chan error), make(chan struct{})
	dial := paced(t, func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, r.Body)
		read <- err
		<-release
	})
	defer close(release)
	from := func(caller string, size int) string {
		return strings.Replace(post(size, strings.Repeat("x", size)), "Host:", "Authorization: "+caller+"\r\nHost:", 1)
	}
	// The second is past its caller's share, and the fourth past the whole.
	requests := []string{from("a", 60<<20), from("a", 8<<20), from("b", 30<<20), from("c", 8<<20), from("a", api.SmallRequest)}
	for i, want := range []api.Code{"", api.Unavailable, "", api.Unavailable, ""} {
		dial(requests[i])
		if err := <-read; api.CodeOf(err) != want || want == "" && err != nil {
			t.Fatalf("request %d: want %q, got %v", i, want, err)
		}
	}
}
