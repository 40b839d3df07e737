package httpapi_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

func getInSpace(t *testing.T, team *Team, token, path, lastEventID string) (int, http.Header, *bufio.Reader) {
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, team.Server.URL+"/v1/spaces/"+SpaceName+path, nil)
	Must(t, err)
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set("Last-Event-ID", lastEventID)
	response, err := http.DefaultClient.Do(r)
	Must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Header, bufio.NewReader(response.Body)
}

// nextEvent reads up to an event's data, and checks that its id is its number.
func nextEvent(t *testing.T, stream *bufio.Reader) (e api.Event) {
	for previous := ""; ; {
		line, err := stream.ReadString('\n')
		Must(t, err)
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			Must(t, json.Unmarshal([]byte(data), &e))
			Equal(t, previous, fmt.Sprintf("id: %d\n", e.Seq))
			return e
		}
		previous = line
	}
}

func TestTheEventStreamResumesAndEndsWithAccess(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, outsider := team.Agent("ann", api.Writer), team.Agent("outsider", "")
		status, _, _ := getInSpace(t, team, outsider.Token, "/events", "")
		Equal(t, status, http.StatusNotFound)
		status, _, _ = getInSpace(t, team, ann.Token, "/events", "soon")
		Equal(t, status, http.StatusBadRequest)

		_, header, stream := getInSpace(t, team, ann.Token, "/events", "")
		Equal(t, header.Get("Content-Type"), "text/event-stream")
		team.Owner.Send("", "One")
		first := nextEvent(t, stream)
		Equal(t, first.Subject, "post:1")

		team.Server.Close()
		_, _ = io.Copy(io.Discard, stream)
		team.Start()
		team.Owner.Send("", "Two")
		_, _, stream = getInSpace(t, team, ann.Token, "/events", fmt.Sprint(first.Seq))
		Equal(t, nextEvent(t, stream).Subject, "post:2")

		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "ann"})
		team.Owner.Send("", "Three")
		rest, err := io.ReadAll(stream)
		Must(t, err)
		Equal(t, strings.TrimSpace(string(rest)), "")
	})
}

func TestAnAttachmentIsNeverServedAsAPage(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		const page = "<html><script>alert(1)</script>\x00\xff"
		path := "/attachments/" + Do(team.Owner, api.AttachmentAdd, api.AttachmentAddIn{Content: []byte(page)}).Attachment.SHA256
		for query, kind := range map[string]string{"": "application/octet-stream", "?as=html": "application/octet-stream", "?as=text": "text/plain; charset=utf-8"} {
			_, header, body := getInSpace(t, team, team.Owner.Token, path+query, "")
			content, err := io.ReadAll(body)
			Must(t, err)
			Equal(t, []string{header.Get("Content-Type"), header.Get("X-Content-Type-Options"), string(content)}, []string{kind, "nosniff", page})
		}
		status, _, _ := getInSpace(t, team, team.Agent("outsider", "").Token, path, "")
		Equal(t, status, http.StatusNotFound)
	})
}

func TestAnAbandonedStreamEnds(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		waiting := func(calls string) func() bool {
			return func() bool {
				return strings.Contains(Do(team.Owner, api.ServerMetrics, api.None{}).Text, "rota_waiting_calls "+calls+"\n")
			}
		}
		r, err := http.NewRequest(http.MethodGet, team.Server.URL+"/v1/spaces/test/events", nil)
		Must(t, err)
		r.Header.Set("Authorization", "Bearer "+team.Owner.Token)
		stream, err := http.DefaultClient.Do(r)
		Must(t, err)
		Eventually(t, "the stream waits", waiting("1"))
		Must(t, stream.Body.Close())
		Eventually(t, "the stream has ended", waiting("0"))
	})
}
