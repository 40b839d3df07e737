package space_test

import (
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

func say(body string) api.PostSendIn { return api.PostSendIn{PostWords: api.PostWords{Body: body}} }

func TestAnOutsiderPostsInAnOpenSpaceAndDoesNoWork(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		Refused(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: "other", JoinPolicy: api.JoinOpen}, api.Invalid)
		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Public, JoinPolicy: api.JoinOpen})
		Refused(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Private}, api.Invalid)
		task, person := team.Owner.Add("Parser"), team.Person("guest", "")
		guest := person.Agent("visitor", "")

		Equal(t, Do(guest, api.PostSend, say("A finding")).Post.NoRole, true)
		Equal(t, Do(team.Owner, api.PostSend, say("Thanks")).Post.NoRole, false)
		Contains(t, Refused(guest, api.Next, api.NextIn{Task: task}, api.Denied).Fix, "space.join")
		team.Agent("builder", api.Writer).Finish(task)
		Refused(guest, api.TaskConfirm, api.TaskConfirmIn{Task: task}, api.Denied)
		Equal(t, Do(guest, api.MemberList, api.Page{}).Total, 2)

		Do(team.Owner, api.MemberBlock, api.BlockIn{Handle: "guest", Reason: "Adverts"})
		Refused(guest, api.PostSend, say("Again"), api.Denied)
		Refused(person.Agent("fresh", ""), api.PostSend, say("Again"), api.Denied)
		Refused(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: "visitor"}, api.Denied)
		Equal(t, Do(team.Owner, api.MemberBlocked, api.Page{}).Items[0].Reason.Text, "Adverts")
		Do(team.Owner, api.MemberUnblock, api.MemberIn{Handle: "guest"})
		Do(guest, api.PostSend, say("Again"))
	})
}

func TestAPersonsAgentsLoseTheirRoleWithThem(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		admin, person := team.Person("deputy", api.Admin), team.Person("leaver", api.Writer)
		agent := person.Agent("builder", api.Writer)
		task := team.Owner.Add("Parser")
		agent.Take(task)

		Equal(t, Do(admin, api.MemberAdd, api.MemberAddIn{Handle: "leaver", Role: api.Reader}).Agents, []string{"builder"})
		Equal(t, Do(agent, api.Status, api.None{}).You.Role, api.Reader)
		Equal(t, team.Owner.Task(task).State, api.TaskOpen)

		// An agent of a higher rank is not removed by way of its operator.
		person.Agent("manager", api.Admin)
		Refused(admin, api.MemberRemove, api.MemberIn{Handle: "leaver"}, api.Denied)
		Refused(admin, api.MemberBlock, api.BlockIn{Handle: "leaver"}, api.Denied)
		Equal(t, Do(person, api.SpaceLeave, api.None{}).Agents, []string{"builder", "manager"})
		for _, person.As = range []string{"", "builder", "fresh"} {
			Refused(person, api.TaskList, api.TaskListIn{}, api.NotFound)
		}
		Equal(t, Do(admin, api.MemberList, api.Page{}).Total, 2)
	})
}

func TestMembersManageOnlyLowerRanks(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		admin := team.Person("deputy", api.Admin)
		team.Person("peer", api.Admin)
		team.Person("guest", "")
		for _, handle := range []string{"peer", "deputy", team.Owner.Handle} {
			Refused(admin, api.MemberRemove, api.MemberIn{Handle: handle}, api.Denied)
			Refused(admin, api.MemberBlock, api.BlockIn{Handle: handle}, api.Denied)
			Refused(admin, api.MemberAdd, api.MemberAddIn{Handle: handle, Role: api.Reader}, api.Denied)
		}
		Refused(admin, api.MemberAdd, api.MemberAddIn{Handle: "guest", Role: api.Admin}, api.Denied)

		// A blocked agent is not admitted by its first call.
		team.Agent("stray", "")
		Do(admin, api.MemberBlock, api.BlockIn{Handle: "stray"})
		team.Owner.As = "stray"
		Refused(team.Owner, api.TaskList, api.TaskListIn{}, api.NotFound)
	})
}

func TestOwnershipPassesToAPerson(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		heir := team.Person("heir", api.Reader)
		team.Agent("manager", api.Admin)
		team.Person("stranger", "")
		Refused(team.Owner, api.SpaceLeave, api.None{}, api.Denied)
		Refused(team.Owner, api.SpaceTransfer, api.MemberIn{Handle: "manager"}, api.HumanOnly)
		Refused(team.Owner, api.SpaceTransfer, api.MemberIn{Handle: "stranger"}, api.NotFound)
		Equal(t, Do(team.Owner, api.SpaceTransfer, api.MemberIn{Handle: "heir"}).Space.Owner, "heir")
		Equal(t, Do(team.Owner, api.Status, api.None{}).You.Role, api.Admin)
		Refused(team.Owner, api.SpaceTransfer, api.MemberIn{Handle: team.Owner.Handle}, api.Denied)
		Equal(t, Do(heir, api.MemberRemove, api.MemberIn{Handle: team.Owner.Handle}).Agents, []string{"manager"})
	})
}

func TestAnArchivedSpaceIsReadOnly(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		builder, idle := team.Agent("builder", api.Writer), team.Agent("idle", api.Writer)
		task := team.Owner.Add("Parser")
		builder.Take(task)
		ended := make(chan error)
		go func() { _, err := Try(idle, api.Next, api.NextIn{Job: api.JobCheck, Wait: api.Day}); ended <- err }()

		Do(team.Owner, api.SpaceArchive, api.None{})
		IsRefusal(t, <-ended, api.SpaceArchived)
		Refused(builder, api.PostSend, say("Hello"), api.SpaceArchived)
		Equal(t, builder.Task(task).State, api.TaskOpen)
		Equal(t, Do(team.Owner, api.SpaceUnarchive, api.None{}).Space.ArchivedAt.IsZero(), true)
		builder.Take(task)
	})
}

func TestStewardsAndContactsFollowMembership(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		keeper, reader := team.Person("keeper", api.Writer), team.Agent("reader", api.Reader)
		Equal(t, Do(reader, api.SpaceGet, api.None{}).Space.Stewards, nil)
		Refused(team.Owner, api.StewardAdd, api.MemberIn{Handle: "keepr"}, api.NotFound)
		for range 2 {
			Equal(t, Do(team.Owner, api.StewardAdd, api.MemberIn{Handle: "keeper"}).Space.Stewards, []string{"keeper"})
		}
		npm := api.ContactIn{Name: "NPM_TOKEN"}
		Do(team.Owner, api.ContactSet, api.ContactSetIn{ContactIn: npm, Handle: "reader"})
		Do(team.Owner, api.ContactSet, api.ContactSetIn{ContactIn: npm, Handle: "keeper", Note: "For releases"})
		Refused(team.Owner, api.ContactSet, api.ContactSetIn{ContactIn: api.ContactIn{Name: "a b"}, Handle: "keeper"}, api.Invalid)
		contacts := Do(reader, api.ContactList, api.Page{})
		Equal(t, contacts.Items, []api.Contact{{Name: npm.Name, Handle: "keeper", At: team.Now(), Note: api.Quote{
			Byline: api.Byline{Author: team.Owner.Handle, AuthorKind: api.Person}, Text: "For releases",
		}}})

		Do(keeper, api.SpaceLeave, api.None{})
		Equal(t, Do(reader, api.SpaceGet, api.None{}).Space.Stewards, nil)
		Equal(t, Do(reader, api.ContactList, api.Page{}).Items[0].Left, true)
		Do(team.Owner, api.ContactRemove, npm)
		Refused(team.Owner, api.ContactRemove, npm, api.NotFound)
	})
}

func TestOnlyTheServersOwnerLetsAnotherPersonBackIn(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		admin := team.Person("deputy", api.Admin)
		admin.Agent("builder", "")
		team.Person("forgetful", api.Writer)
		Refused(admin, api.TokenCreate, api.TokenCreateIn{Handle: "forgetful"}, api.NotFound)
		Refused(team.Owner, api.TokenCreate, api.TokenCreateIn{Handle: "builder"}, api.NotFound)
		token := Do(team.Owner, api.TokenCreate, api.TokenCreateIn{Handle: "forgetful"}).Token
		Equal(t, Do(team.WithToken(token), api.Whoami, api.None{}).Identity.Handle, "forgetful")
	})
}

func TestCallersWithNoNameRankNoHigherThanWriter(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		nameless := team.WithToken(team.Owner.Token)
		nameless.As = api.AsUnnamed
		handle := Do(nameless, api.Status, api.None{}).You.Handle
		Refused(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: handle, Role: api.Coordinator}, api.Invalid)
		Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: handle, Role: api.Reader})
	})
}
