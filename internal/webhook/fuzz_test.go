package webhook_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "rota/internal/rotatest"
)

// Whatever a forge signs is taken, or refused as invalid.
func FuzzForgePayload(f *testing.F) {
	f.Add(true, pushed("refs/heads/main", "1", "2", "ann", "team+Rota-Agent: bob"))
	f.Add(true, "payload="+url.QueryEscape(pushed("refs/heads/a", "0", "0")))
	f.Add(false, pulled("synchronize", "3", 1))
	forges := []github{connect(NewTeam(f, "sqlite")), connect(NewTeam(f, Postgres(f)))}
	deliveries := 0
	f.Fuzz(func(t *testing.T, push bool, body string) {
		deliveries++
		for _, g := range forges {
			g.Team = &Team{TB: t}
			answer := g.deliver(map[bool]string{true: "push", false: "pull_request"}[push], fmt.Sprint(deliveries), body)
			if !strings.HasPrefix(answer, "200") && !strings.HasPrefix(answer, "400") {
				t.Fatal(answer)
			}
		}
	})
}
