package webhook_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

// github delivers as GitHub documents it.
type github struct {
	*Team
	url, secret string
}

func connect(team *Team) github {
	out := Do(team.Owner, api.ForgeConnect, api.None{})
	return github{team, out.Forge.URL, out.Secret}
}

// deliver returns the answer's status and body.
func (g github) deliver(event, id, body string) string {
	g.Helper()
	mac := hmac.New(sha256.New, []byte(g.secret))
	mac.Write([]byte(body))
	r, err := http.NewRequest(http.MethodPost, g.url, strings.NewReader(body))
	Must(g, err)
	r.Header.Set("X-GitHub-Event", event)
	r.Header.Set("X-GitHub-Delivery", id)
	r.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	response, err := http.DefaultClient.Do(r)
	Must(g, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	Must(g, err)
	return fmt.Sprint(response.StatusCode, " ", string(answer))
}

func sha(digit string) string { return strings.Repeat(digit, 40) }

// pushed lists a commit for each author, oldest first.
func pushed(ref, before, after string, authors ...string) string {
	commits := make([]string, len(authors))
	for i, author := range authors {
		id := sha("e")
		name, trailer, _ := strings.Cut(author, "+")
		if i == len(authors)-1 {
			id = sha(after)
		}
		commits[i] = fmt.Sprintf(`{"id":%q,"distinct":true,"message":%q,"author":{"name":%q,"email":null}}`, id, "Work\n\n"+trailer, name)
	}
	return fmt.Sprintf(`{"ref":%q,"before":%q,"after":%q,"base_ref":null,"commits":[%s],"head_commit":null,
		"repository":{"full_name":"Acme/Shop","created_at":1557933565},"pusher":{"name":"team"}}`, ref, sha(before), sha(after), strings.Join(commits, ","))
}

func pulled(action, head string, minute int) string {
	return fmt.Sprintf(`{"action":%q,"number":7,"pull_request":{"number":7,"merged":null,"updated_at":"2030-01-07T09:%02d:00Z","head":{"ref":"feature","sha":%q}},
		"repository":{"full_name":"Acme/Shop"}}`, action, minute, sha(head))
}

var onMain = api.BranchIn{Branch: "main"}

func unseen(m *Member) []api.Push {
	return Do(m, api.PushWait, api.PushWaitIn{BranchIn: onMain}).Pushes
}

func TestAPushIsNewsToAllButTheAuthorOfItsCommits(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		g, ann, bob := connect(team), team.Agent("ann", api.Writer), team.Agent("bob", api.Reader)
		g.deliver("push", "0", pushed("refs/heads/main", "0", "1", "Somebody"))
		Equal(t, len(unseen(ann))+len(unseen(bob)), 0)

		waited := make(chan []api.Push)
		go func() {
			out, _ := Try(bob, api.PushWait, api.PushWaitIn{BranchIn: onMain, Wait: api.Duration(time.Minute)})
			waited <- out.Pushes
		}()
		Contains(t, g.deliver("push", "1", pushed("refs/tags/main", "0", "9", "ann")), "200", "ignored")
		g.deliver("push", "2", pushed("refs/heads/other", "0", "9", "ann"))
		Contains(t, g.deliver("push", "3", pushed("refs/heads/main", "1", "2", "ann", "Somebody+Rota-Agent: ann")), "200", "recorded")
		want := []api.Push{{Number: 3, Branch: "main", Before: sha("1"), After: sha("2"), Repository: "Acme/Shop", Source: "github", At: team.Now(), Authors: []string{"ann"}}}
		Equal(t, <-waited, want)
		Equal(t, unseen(ann), nil)

		// A hook's word of the same push adds nothing, and only an acknowledgement ends it.
		Do(ann, api.PushReport, api.PushReportIn{BranchIn: onMain, After: sha("2")})
		Equal(t, unseen(bob), want)
		Do(bob, api.PushAck, api.PushAckIn{BranchIn: onMain, Push: 3})
		Equal(t, unseen(bob), nil)

		g.deliver("push", "4", "payload="+url.QueryEscape(pushed("refs/heads/main", "2", "3", "Somebody Else", "ann")))
		Equal(t, unseen(ann)[0].Authors, []string{"ann", ""})

		Refused(bob, api.PushReport, api.PushReportIn{BranchIn: onMain, After: sha("4")}, api.Denied)
		Refused(ann, api.PushReport, api.PushReportIn{BranchIn: onMain, After: "HEAD"}, api.Invalid)
		Refused(ann, api.PushAck, api.PushAckIn{BranchIn: onMain, Push: 99}, api.NotFound)
	})
}

func TestAWrongSignatureOrAReplayChangesNothing(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		Refused(team.Agent("ann", api.Coordinator), api.ForgeConnect, api.None{}, api.Denied)
		old, g := connect(team), connect(team)
		Contains(t, g.deliver("ping", "0", `{"zen":"Hello."}`), "200")
		Equal(t, Do(team.Owner, api.ForgeGet, api.None{}).Forge.HeardAt, team.Now())
		first, second := pushed("refs/heads/main", "1", "2"), pushed("refs/heads/main", "2", "3")
		g.deliver("push", "1", first)
		g.deliver("push", "2", second)
		events, fresh := team.Events(), pushed("refs/heads/main", "3", "4")

		Contains(t, g.deliver("push", "1", first), "200", "repeat")
		Contains(t, g.deliver("push", "1", fresh), "200", "repeat")
		Contains(t, g.deliver("push", "another id", first), "200", "repeat")
		refused := old.deliver("push", "3", fresh)
		Contains(t, refused, "401")
		Equal(t, github{team, g.url, ""}.deliver("push", "3", fresh), refused)
		Equal(t, github{team, g.url + "-not-there", g.secret}.deliver("push", "3", fresh), refused)
		Contains(t, g.deliver("push", "", fresh), "400", "X-GitHub-Delivery")
		Contains(t, g.deliver("push", "3", fresh[:50]), "400")
		Contains(t, g.deliver("push", "3", pushed("refs/heads/main", "3", "x")), "400", "after")
		Contains(t, g.deliver("pull_request", "3", pulled("opened", "x", 0)), "400")
		Equal(t, team.Events(), events)

		// None of those used up the id.
		Contains(t, g.deliver("push", "3", fresh), "recorded")
		Do(team.Owner, api.ForgeDisconnect, api.None{})
		Equal(t, github{team, g.url, ""}.deliver("push", "4", pushed("refs/heads/main", "4", "5")), refused)
		Equal(t, g.deliver("push", "4", pushed("refs/heads/main", "4", "5")), refused)
	})
}

func TestOnlyANewHeadVoidsConfirmations(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{Confirmations: new(2)})
		g, ann, bob := connect(team), team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		g.deliver("pull_request", "1", pulled("synchronize", "2", 2))
		ann.Take(team.Owner.Add("A feature"))
		Do(ann, api.TaskDone, api.TaskDoneIn{Task: 1, Result: "Built", Evidence: []string{"pr:acme/shop#7@" + sha("2")[:10]}})
		bob.Confirm(1)

		Contains(t, g.deliver("pull_request", "2", pulled("opened", "1", 1)), "outdated")
		Contains(t, g.deliver("pull_request", "3", pulled("labeled", "1", 3)), "ignored")
		Contains(t, github{team, g.url, "wrong"}.deliver("pull_request", "4", pulled("synchronize", "3", 4)), "401")
		Equal(t, bob.Task(1).Confirmations, 1)

		Contains(t, g.deliver("pull_request", "4", pulled("synchronize", "3", 4)), "recorded")
		Equal(t, bob.Task(1).Confirmations, 0)
		Equal(t, slices.Contains(bob.Told(), api.ReasonCheckVoided), true)
	})
}
