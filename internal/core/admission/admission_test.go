package admission_test

import (
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func accept(link, handle string) api.InviteAcceptIn {
	return api.InviteAcceptIn{InviteLinkIn: api.InviteLinkIn{Link: link}, Handle: handle}
}

func TestALinkMakesTheKindOfIdentityThatItsMakerChose(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		nobody, admin := team.WithToken(""), team.Person("deputy", api.Admin)
		link := Do(admin, api.InviteCreate, api.InviteCreateIn{Kind: api.Agent, Role: api.Coordinator}).Link

		page, err := http.Get(link)
		Must(t, err)
		defer func() { _ = page.Body.Close() }()
		text, _ := io.ReadAll(page.Body)
		Contains(t, string(text), "rota join "+link, "as coordinator")

		// A refused attempt spends no use and takes no name.
		Refused(nobody, api.InviteAccept, accept(link, "deputy"), api.Exists)
		Refused(nobody, api.InviteAccept, accept(link, "No Name"), api.Invalid)
		Refused(nobody, api.InviteAccept, accept(link, ""), api.Invalid)
		Refused(nobody, api.InviteAccept, accept(link+"X", "guest"), api.NotFound)

		joined := Do(nobody, api.InviteAccept, accept(link, "guest"))
		you := Do(team.WithToken(joined.Token), api.Status, api.None{}).You
		Equal(t, you.Identity, api.Identity{Handle: "guest", Kind: api.Agent, Operator: "deputy"})
		Equal(t, you.Role, api.Coordinator)
		Refused(nobody, api.InviteAccept, accept(link, "second"), api.InviteEnded)

		link = Do(admin, api.InviteCreate, api.InviteCreateIn{Kind: api.Person}).Link
		Equal(t, Do(nobody, api.InviteAccept, accept(link, "second")).Member.Identity, api.Identity{Handle: "second", Kind: api.Person})
	})
}

func TestALinkGivesNoMoreThanItsMakerHas(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		admin, agent := team.Person("deputy", api.Admin), team.Agent("manager", api.Admin)
		Refused(admin, api.InviteCreate, api.InviteCreateIn{Kind: api.Person, Role: api.Admin}, api.Denied)
		Refused(agent, api.InviteCreate, api.InviteCreateIn{Kind: api.Person}, api.HumanOnly)
		scoped := team.WithToken(Do(admin, api.TokenCreate, api.TokenCreateIn{Spaces: []string{SpaceName}}).Token)
		Refused(scoped, api.InviteCreate, api.InviteCreateIn{Kind: api.Person}, api.Denied)

		link := Do(admin, api.InviteCreate, api.InviteCreateIn{Kind: api.Person}).Link
		Refused(agent, api.InviteAccept, accept(link, "disguise"), api.HumanOnly)
		Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: "deputy", Role: api.Coordinator})
		Refused(team.WithToken(""), api.InviteAccept, accept(link, "late"), api.InviteEnded)
	})
}

func TestALinkEnds(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		nobody := team.WithToken("")
		invite := func(d time.Duration) string {
			return Do(team.Owner, api.InviteCreate, api.InviteCreateIn{Kind: api.Person, ExpiresIn: api.Duration(d)}).Link
		}
		expired, revoked, live := invite(time.Hour), invite(0), invite(0)
		Do(team.Owner, api.InviteRevoke, api.InviteIn{Invite: 2})
		team.Advance(time.Hour)
		for _, link := range []string{expired, revoked} {
			Refused(nobody, api.InviteGet, api.InviteLinkIn{Link: link}, api.InviteEnded)
			Refused(nobody, api.InviteAccept, accept(link, "late"), api.InviteEnded)
		}
		for i, listed := range Do(team.Owner, api.InviteList, api.Page{}).Items {
			Equal(t, listed.State, []string{api.InviteExpired, api.InviteRevoked, api.InviteActive}[i])
		}
		Do(team.Owner, api.SpaceArchive, api.None{})
		Refused(nobody, api.InviteAccept, accept(live, "late"), api.SpaceArchived)
	})
}

func TestARaceSpendsEachUseOnceWhileTheSpaceIsBusy(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		link := Do(team.Owner, api.InviteCreate, api.InviteCreateIn{Kind: api.Agent, Uses: 5}).Link
		before := team.Events()
		var joined, added atomic.Int64
		var racing sync.WaitGroup
		for i := range 20 {
			racing.Go(func() {
				if _, err := Try(team.WithToken(""), api.InviteAccept, accept(link, fmt.Sprint("guest-", i))); err == nil {
					joined.Add(1)
				} else if api.CodeOf(err) != api.InviteEnded {
					t.Error(err)
				}
			})
			racing.Go(func() {
				if _, err := Try(team.Owner, api.TaskAdd, api.NewTask{Title: "Meanwhile"}); err == nil {
					added.Add(1)
				}
			})
		}
		racing.Wait()
		Equal(t, [2]int64{joined.Load(), added.Load()}, [2]int64{5, 20})
		Equal(t, Do(team.Owner, api.MemberList, api.Page{}).Total, 6)
		Equal(t, team.Events(), before+2*5+20)
		Equal(t, Do(team.Owner, api.CheckpointGet, api.None{}).Checkpoint.Verified, true)
	})
}

func TestAnExistingIdentityJoinsAsItself(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		link := Do(team.Owner, api.InviteCreate, api.InviteCreateIn{Kind: api.Person, Uses: 2}).Link
		guest, troll := team.Person("guest", ""), team.Person("troll", "")
		Do(team.Owner, api.MemberBlock, api.BlockIn{Handle: "troll"})
		Refused(troll, api.InviteAccept, accept(link, ""), api.Denied)
		for range 2 {
			joined := Do(guest, api.InviteAccept, accept(link, ""))
			Equal(t, [2]string{string(joined.Member.Role), joined.Token}, [2]string{"writer", ""})
		}
		Equal(t, Do(team.Owner, api.InviteAccept, accept(link, "")).Member.Role, api.Owner)
		Equal(t, Do(guest, api.InviteGet, api.InviteLinkIn{Link: link}).Invite.Used, 1)
	})
}

func TestARequestWaitsForAnAdmin(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		guest, other, writer := team.Person("guest", ""), team.Person("other", ""), team.Agent("builder", api.Writer)
		Refused(guest, api.SpaceJoin, api.SpaceJoinIn{}, api.NotFound)
		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Public})
		Refused(guest, api.SpaceJoin, api.SpaceJoinIn{}, api.Denied)

		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Private, JoinPolicy: api.JoinByRequest})
		for range 2 {
			Do(guest, api.SpaceJoin, api.SpaceJoinIn{Note: "I wrote the parser"})
		}
		Refused(guest, api.SpaceGet, api.None{}, api.NotFound)
		Equal(t, team.Owner.Told(), []api.Reason{api.ReasonJoinRequested})
		Equal(t, Do(team.Owner, api.SpaceAttention, api.Page{}).Items[0].Quote.Text, "I wrote the parser")
		Equal(t, Do(writer, api.SpaceAttention, api.Page{}).Total, 0)

		Refused(team.Owner, api.RequestApprove, api.MemberAddIn{Handle: "other"}, api.NotFound)
		Do(team.Owner, api.RequestApprove, api.MemberAddIn{Handle: "guest", Role: api.Reader})
		Equal(t, Do(guest, api.Status, api.None{}).You.Role, api.Reader)
		Refused(guest, api.SpaceJoin, api.SpaceJoinIn{}, api.Exists)

		Do(other, api.SpaceJoin, api.SpaceJoinIn{})
		Do(team.Owner, api.RequestDecline, api.MemberIn{Handle: "other"})
		Refused(other, api.SpaceGet, api.None{}, api.NotFound)
		Do(other.Agent("proxy", ""), api.SpaceJoin, api.SpaceJoinIn{})
		Do(team.Owner, api.MemberBlock, api.BlockIn{Handle: "other"})
		Equal(t, Do(team.Owner, api.RequestList, api.Page{}).Total, 0)
	})
}

func TestAnAdminLearnsWhoseLinkCreatedAnApplicant(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{JoinPolicy: api.JoinByRequest})
		writer := team.Person("writer", api.Writer)
		writer.Space = Do(writer, api.SpaceCreate, api.SpaceCreateIn{Name: "own"}).Space.Name
		link := Do(writer, api.InviteCreate, api.InviteCreateIn{Kind: api.Person}).Link
		double := team.WithToken(Do(team.WithToken(""), api.InviteAccept, accept(link, "double")).Token)
		Do(double.Agent("proxy", ""), api.SpaceJoin, api.SpaceJoinIn{})

		Equal(t, Do(team.Owner, api.SpaceAttention, api.Page{}).Items[0].What, "proxy asks to join; double was created by an invite of writer")
		Equal(t, Do(team.Owner, api.RequestList, api.Page{}).Items[0].InvitedBy, "writer")
		Equal(t, Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: "double"}).InvitedBy, "writer")
	})
}

func TestANewAgentAnswersToTheKnownPersonWhoGetsItsToken(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		link := Do(team.Owner, api.InviteCreate, api.InviteCreateIn{}).Link
		Equal(t, Do(team.Person("writer", api.Writer), api.InviteAccept, accept(link, "helper")).Member.Operator, "writer")
	})
}

func TestANewcomerWhoseAnswerWasLostGetsItAgain(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		link := Do(team.Owner, api.InviteCreate, api.InviteCreateIn{}).Link
		join := func(key string) (string, error) {
			input := fmt.Appendf(nil, `{"link":%q,"handle":"guest"}`, link)
			reply, err := team.WithToken("").Do(t.Context(), api.Request{Operation: api.InviteAccept.Name, Input: input, IdempotencyKey: key})
			return string(reply.Output), err
		}
		_, err := join("guessable")
		IsRefusal(t, err, api.Invalid)
		first, err := join("a key that nobody would guess")
		Must(t, err)
		again, err := join("a key that nobody would guess")
		Must(t, err)
		Contains(t, again, first, `"token"`)
		_, err = join("the key of another who has the link")
		IsRefusal(t, err, api.InviteEnded)
	})
}
