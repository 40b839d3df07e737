package upkeep_test

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func attention(team *Team) (items []string) {
	for _, item := range Do(team.Owner, api.SpaceAttention, api.Page{}).Items {
		items = append(items, string(item.Kind)+" "+item.Member+item.Subject)
	}
	return items
}

func TestWhatWaitsOnACoordinatorShowsInAttention(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, cora, owner := team.Agent("ann", api.Writer), team.Agent("cora", api.Coordinator), team.Owner.Handle
		for range 3 {
			send(ann, api.PostFinding, 0)
		}
		chore(t, ann, "document")
		propose(ann, 0)
		team.Advance(day)
		Equal(t, attention(team), []string{"pending_version " + owner + "doc:main@1"})

		Do(team.Owner, api.DocApprove, api.DocDecideIn{Version: 1})
		for _, item := range Do(ann, api.InboxList, api.InboxListIn{}).Items {
			Do(ann, api.InboxAck, api.InboxAckIn{IDs: []int64{item.ID}})
		}
		Equal(t, attention(team), []string{"review_due " + owner})
		Do(cora, api.Status, api.None{})
		Equal(t, attention(team), nil)
		team.Advance(30 * time.Minute)
		Equal(t, attention(team), []string{"review_due cora"})
		review(t, cora)
		Equal(t, attention(team), nil)
	})
}
