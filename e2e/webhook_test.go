package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"rota/api"
	. "rota/internal/rotatest"
)

func TestAWebhooksRetrySurvivesAKill(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		s := NewShell(t, db)
		serve := func() *exec.Cmd {
			t.Helper()
			cmd := s.Command("serve", "--webhook-allow", "127.0.0.1/32")
			Must(t, cmd.Start())
			t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
			Eventually(t, "the server announces itself", func() bool { record, _ := s.Home.Record(); return record.PID == cmd.Process.Pid })
			return cmd
		}
		server := serve()
		s.Run("init")

		var verifier *standardwebhooks.Webhook
		var healthy atomic.Bool
		requests := make(chan [2]string, 100)
		receiver := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if err := verifier.Verify(body, r.Header); err != nil {
				t.Errorf("a request does not verify: %v", err)
			}
			if challenge := r.Header.Get("webhook-challenge"); challenge != "" {
				_, _ = io.WriteString(w, challenge)
				return
			}
			requests <- [2]string{r.Header.Get("webhook-id"), string(body)}
			if !healthy.Load() {
				w.Header().Set("Retry-After", "3")
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}))
		defer receiver.Close()
		ann := s.As("ann")
		created := ann.Run("webhook", "create", "http://"+receiver.Listener.Addr().String())
		verifier, err := standardwebhooks.NewWebhook(regexp.MustCompile(`whsec_\S+`).FindString(created))
		Must(t, err)
		receiver.Start()
		ann.Run("webhook", "verify", "1")
		ann.Run("subscription", "create", "1", "inbox")
		ann.Run("subscription", "activate", "1")

		s.As("bob").Run("send", "Are you there?", "--to", "ann")
		Eventually(t, "the first attempt fails", func() bool {
			return JSON[api.SubscriptionOut](ann, "subscription", "get", "1").Subscription.Error != ""
		})
		Must(t, server.Process.Kill())
		_ = server.Wait()
		healthy.Store(true)
		serve()
		Eventually(t, "a retry succeeds", func() bool {
			return JSON[api.SubscriptionOut](ann, "subscription", "get", "1").Subscription.Error == ""
		})
		first := <-requests
		Equal(t, len(requests) > 0, true)
		for len(requests) > 0 {
			Equal(t, <-requests, first)
		}
		Contains(t, ann.Run("subscription", "attempts", "1"), first[0]+" accepted", first[0]+" failed", "503")
	})
}
