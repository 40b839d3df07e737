package upkeep_test

import (
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

func send(m *Member, kind api.PostKind, task int64, sources ...int64) int64 {
	return Do(m, api.PostSend, api.PostSendIn{Kind: kind, Task: task, PostWords: api.PostWords{Body: "A " + string(kind), Sources: sources}}).Post.Number
}

func TestAFindingIsFlaggedWhenASourceFalls(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		kept, retracted, replaced := send(ann, api.PostObservation, 0), send(ann, api.PostObservation, 0), send(ann, api.PostObservation, 0)
		claim := func(confidence string, sources ...int64) api.PostSendIn {
			return api.PostSendIn{Kind: api.PostFinding, PostWords: api.PostWords{Body: "The moon is cheese", Confidence: confidence, Sources: sources}}
		}
		Refused(bob, api.PostSend, claim("high", replaced+1), api.NotFound)
		Refused(bob, api.PostSend, claim("certain", kept), api.Invalid)
		finding := Do(bob, api.PostSend, claim("high", kept, retracted, replaced)).Post
		Equal(t, []any{finding.Confidence, finding.Sources, len(finding.StaleSources)}, []any{"high", []int64{kept, retracted, replaced}, 0})

		Do(ann, api.PostRetract, api.PostReasonIn{PostIn: api.PostIn{Post: retracted}})
		Do(ann, api.PostReplace, api.PostReplaceIn{PostIn: api.PostIn{Post: replaced}, PostWords: api.PostWords{Body: "Otherwise"}})
		Equal(t, Do(bob, api.PostGet, api.PostGetIn{Post: finding.Number}).Post.StaleSources, []int64{retracted, replaced})
		headlines := api.PostListIn{Kind: api.PostFinding, Reading: api.Reading{Detail: api.Headlines}}
		Equal(t, Do(bob, api.PostList, headlines).Items[0].StaleSources, []int64{retracted, replaced})
	})
}

func TestOnlyStandingFindingsAndResultsCount(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann := team.Agent("ann", api.Writer)
		for _, kind := range []api.PostKind{api.PostMessage, api.PostObservation, api.PostDecision, api.PostWarn, api.PostResult} {
			send(ann, kind, 0)
		}
		Do(ann, api.PostRetract, api.PostReasonIn{PostIn: api.PostIn{Post: send(ann, api.PostFinding, 0)}})
		Do(ann, api.PostReplace, api.PostReplaceIn{PostIn: api.PostIn{Post: send(ann, api.PostFinding, 0)}, PostWords: api.PostWords{Body: "Otherwise"}})
		noChore(t, ann)

		woken := make(chan api.NextOut)
		go func() {
			job, _ := Try(ann, api.Next, api.NextIn{Wait: api.Day})
			woken <- job
		}()
		send(team.Owner, api.PostFinding, 0)
		Equal(t, (<-woken).Job, api.JobUpkeep)
	})
}

func TestAChoresOwnPostsDoNotCount(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, cora := team.Agent("ann", api.Writer), team.Agent("cora", api.Coordinator)
		propose(team.Owner, 0)
		team.Advance(reviewGap)
		early := send(cora, api.PostDecision, 0)
		n := review(t, cora).Number
		for range 3 {
			send(cora, api.PostFinding, 0)
			send(ann, api.PostFinding, n)
		}
		noChore(t, ann)

		Refused(cora, api.TaskDone, api.TaskDoneIn{Task: n}, api.Invalid)
		Refused(cora, api.TaskDone, api.TaskDoneIn{Task: n, Post: early}, api.Invalid)
		Refused(cora, api.TaskDone, api.TaskDoneIn{Task: n, Post: send(cora, api.PostResult, 0)}, api.Invalid)
		Refused(cora, api.TaskDone, api.TaskDoneIn{Task: n, Post: send(ann, api.PostDecision, 0)}, api.Denied)
		Equal(t, Do(cora, api.TaskDone, api.TaskDoneIn{Task: n, Post: send(cora, api.PostDecision, 0)}).Task.State, api.TaskAccepted)

		send(cora, api.PostFinding, 0)
		send(cora, api.PostFinding, 0)
		noChore(t, ann)
		send(cora, api.PostFinding, 0)
		chore(t, ann, "document")
	})
}

func TestARejectedResultIsNoNews(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		standing := func() api.List[api.Post] {
			return Do(bob, api.PostList, api.PostListIn{Standing: true, Page: api.Page{Limit: 1}})
		}
		n := ann.Add("Hard")
		for range 3 {
			ann.Finish(n)
			Do(bob, api.TaskReject, api.TaskRejectIn{Task: n, Reason: "No"})
		}
		Equal(t, []any{standing().Total, Do(bob, api.PostGet, api.PostGetIn{Post: 3}).Post.Rejected}, []any{int64(0), true})
		Equal(t, bob.Next().Job, api.JobStop)

		Do(ann, api.TaskDone, api.TaskDoneIn{Task: n, Post: 3})
		bob.Send("", "It was right after all")
		Equal(t, []int64{standing().Total, standing().Items[0].Number}, []int64{2, 3})
	})
}
