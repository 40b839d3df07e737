//go:build unix

package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"testing"

	"rota/api"
	"rota/client"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

// addUntilRefused adds large tasks, and returns how many were acknowledged.
func addUntilRefused(t *testing.T, owner *client.Client) (added int64, refusal error) {
	hasty := *owner
	hasty.Patience = 0
	for noise := make([]byte, 45<<10); ; added++ { // which no database can compress
		_, _ = rand.Read(noise)
		if _, err := client.Call(t.Context(), &hasty, api.TaskAdd, api.NewTask{Title: "Large", Body: base64.StdEncoding.EncodeToString(noise)}); err != nil {
			return added, err
		}
	}
}

func TestAFullDiskIsAClearErrorAndWorkResumes(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) (n *node, disk string){
		"sqlite": func(t *testing.T) (*node, string) {
			s := NewShell(t, "sqlite")
			n, inside := startNodeUnder(OnASmallDisk(t, string(s.Home)), s, "sqlite"), *s
			inside.Home, n.shell = local.Home(SeenBy(n.cmd.Process, string(s.Home))), &inside
			return n, string(inside.Home)
		},
		"postgres": func(t *testing.T) (*node, string) {
			cluster, disk := ClusterWithASmallDisk(t, "data")
			return startNode(NewShell(t, "sqlite"), cluster.URL("postgres")), disk
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, disk := start(t)
			owner := founded(n)
			reader := patient(admitted(t, owner, "reader"), n)
			must(t, owner, api.TaskAdd, api.NewTask{Title: "Before"})
			events := must(t, owner, api.EventList, api.EventListIn{}).Total

			free := FillDisk(t, disk)
			added, err := addUntilRefused(t, owner)
			Contains(t, IsRefusal(t, err, api.StorageFull).Message, "disk is full")
			Equal(t, must(t, reader, api.TaskList, api.TaskListIn{}).Total, 1+added)
			Equal(t, must(t, reader, api.EventList, api.EventListIn{}).Total, events+added)

			free()
			Equal(t, must(t, owner, api.TaskAdd, api.NewTask{Title: "After"}).Task.Number, added+2)
			verifyJournal(n, owner)
		})
	}
}

// PostgreSQL has no error for this: it aborts, and may stay down until there is room.
func TestNothingIsLostWhenPostgreSQLsLogFillsItsDisk(t *testing.T) {
	t.Parallel()
	cluster, disk := ClusterWithASmallDisk(t, "wal")
	n := startNode(NewShell(t, "sqlite"), cluster.URL("postgres"))
	owner := founded(n)
	free := FillDisk(t, disk)
	added, err := addUntilRefused(t, owner)
	IsRefusal(t, err, api.Unavailable)

	free()
	Must(t, cluster.Crash())
	// The write that was cut off had an unknown outcome.
	if unknown := must(t, owner, api.TaskAdd, api.NewTask{Title: "After"}).Task.Number - 1 - added; unknown != 0 && unknown != 1 {
		t.Fatalf("%d tasks were acknowledged, and %d are there", added, added+unknown)
	}
	Eventually(t, "the node is ready again", func() bool { return n.status("/readyz") == http.StatusOK })
	verifyJournal(n, owner)
}
