package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

// restore takes pairs of a field and its value.
func restore(m *Member, file []byte, pairs ...string) (out api.RestoreOut, err error) {
	fields := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		fields.Add(pair[0], pair[1])
	}
	answer, err := m.Transfer(api.SpaceRestore, fields, file)
	if err == nil {
		err = json.Unmarshal(answer, &out)
	}
	return out, err
}

// shop is a team whose owner works in a space that no other team has.
func shop(t *testing.T, db string) *Team {
	team := NewTeam(t, db)
	Do(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: "shop"})
	team.Owner.Space = "shop"
	return team
}

// as is a person of a restored space, or an agent of the owner's.
func as(team *Team, handle, space string) *Member {
	m := team.WithToken(Do(team.Owner, api.TokenCreate, api.TokenCreateIn{Handle: handle}).Token)
	m.Space, m.Handle = space, handle
	return m
}

func rows(t *testing.T, file []byte) (all []string) {
	for _, l := range parse(t, file)[1:] {
		if l.Type != "seal" {
			all = append(all, fmt.Sprint(l.Type, l.Data))
		}
	}
	return all
}

func TestARestoredSpaceAnswersTheSameOnTheOtherDatabase(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		other := "sqlite"
		if db == other {
			other = Postgres(t)
		}
		from, to := NewTeam(t, db), NewTeam(t, other)
		busy := from.Fill()
		file := from.Owner.Export()
		out, err := restore(to.Owner, file, "name", "copy")
		Must(t, err)
		Equal(t, len(out.Created), 4)
		to.Owner.Space = "copy"
		Equal(t, rows(t, to.Owner.Export()), rows(t, file))

		compared := 0
		for original, restored := range map[*Member]*Member{from.Owner: to.Owner, busy.Builder: as(to, "builder", "copy"), busy.Admin: as(to, "deputy", "copy")} {
			for _, op := range api.Operations() {
				if op.Write || !op.InSpace() || strings.HasPrefix(op.Name, "checkpoint.") || op.Name == "link.resolve" {
					continue
				}
				for _, in := range busy.Plausible(op) {
					want, wantErr := original.Raw(op.Name, in)
					got, err := restored.Raw(op.Name, in)
					got = strings.NewReplacer(`"copy"`, `"test"`, to.Server.URL, from.Server.URL, "/copy", "/test").Replace(got)
					if got != want || api.CodeOf(err) != api.CodeOf(wantErr) {
						t.Fatalf("%s %v by %s:\nwant %s %v\n got %s %v", op.Name, in, original.Handle, want, wantErr, got, err)
					}
					compared += strings.Count(got, Canary)
				}
			}
		}
		if compared < 100 {
			t.Fatalf("the reads showed little of the space: %d texts", compared)
		}
		kinds := map[string]bool{}
		for _, hit := range Do(to.Owner, api.Search, api.SearchIn{Q: Canary}).Items {
			kinds[hit.Kind] = true
		}
		Equal(t, len(kinds), 3)
		Equal(t, Do(to.Owner, api.Search, api.SearchIn{Q: "erasable"}).Total+Do(to.Owner, api.Search, api.SearchIn{Q: "hideous"}).Total, 0)
		Equal(t, Do(to.Owner, api.CheckpointGet, api.None{}).Checkpoint.Root, Do(from.Owner, api.CheckpointGet, api.None{}).Checkpoint.Root)

		// Work goes on: numbers, timers and the chain.
		Equal(t, to.Owner.Add("Another"), 4)
		to.Advance(10 * time.Hour)
		Equal(t, to.Owner.Task(2).State, api.TaskOpen)
		Must(t, verify(to.Owner.Export()))
	})
}

func TestALargeSpaceTravelsInPagesWithItsCheckpoints(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		plan := make([]map[string]any, 2100)
		for i := range plan {
			plan[i] = map[string]any{"title": fmt.Sprint("Step n", i)}
		}
		_, err := team.Owner.Raw("task.plan", map[string]any{"tasks": plan})
		Must(t, err)
		for i := range 2 {
			Do(team.Owner, api.AttachmentAdd, api.AttachmentAddIn{Content: bytes.Repeat([]byte{byte(i)}, 3<<20)})
		}
		file := team.Owner.Export()
		Must(t, verify(file))

		to := NewTeam(t, "sqlite")
		_, err = restore(to.Owner, file, "name", "copy")
		Must(t, err)
		to.Owner.Space = "copy"
		found := 0
		for in, more := (api.SearchIn{Q: "step", Page: api.Page{Limit: 200}}), true; more; {
			page := Do(to.Owner, api.Search, in)
			found, in.After, more = found+len(page.Items), api.Cursor(page.Cursor), page.More
		}
		Equal(t, found, 2100)
		for _, q := range []string{"step n0", "step n2099"} {
			Equal(t, Do(to.Owner, api.Search, api.SearchIn{Q: q}).Total, 1)
		}
		Must(t, verify(to.Owner.Export()))
		checkpoints := Do(to.Owner, api.CheckpointList, api.Page{})
		Equal(t, checkpoints.Total, 3)
		for i, c := range checkpoints.Items {
			Equal(t, c.Size, []int64{2104, 2048, 1024}[i])
			Equal(t, c.Verified, true)
			Equal(t, c.Key == checkpoints.Items[0].Key, i == 0) // the earlier ones are the first server's
		}
		Equal(t, Do(to.Owner, api.CheckpointList, api.Page{After: "2048"}).Items, checkpoints.Items[2:])
	})
}

func TestAnExportHoldsNoSecretAndNoInboxThatItsMakerCannotRead(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		busy := team.Fill()
		link := Do(team.Owner, api.InviteCreate, api.InviteCreateIn{Kind: api.Agent}).Link
		forge, err := team.Owner.Raw("forge.connect", map[string]any{})
		Must(t, err)
		var connected struct{ Secret string }
		Must(t, json.Unmarshal([]byte(forge), &connected))
		Do(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: "elsewhere", Title: "Unrelated"})
		team.Person("stranger", "")
		for _, secret := range []string{link[len(link)-26:], connected.Secret, team.Owner.Token, busy.Builder.Token, "Unrelated", "stranger", `"server_owner"`} {
			if bytes.Contains(team.Owner.Export(), []byte(secret)) {
				t.Errorf("the export holds %q", secret)
			}
		}

		file := busy.Admin.Export()
		Contains(t, fmt.Sprint(busy.Builder.Told()), "task_rejected")
		Contains(t, string(team.Owner.Export()), `"task_rejected"`)
		if bytes.Contains(file, []byte(`"task_rejected"`)) || bytes.Contains(file, []byte(`"inbox/`)) {
			t.Error("an admin's export holds another member's inbox")
		}
		to := NewTeam(t, "sqlite")
		_, err = restore(to.Owner, file, "name", "copy")
		Must(t, err)
		inbox := Do(as(to, "builder", "copy"), api.InboxList, api.InboxListIn{})
		Equal(t, inbox.Total, int64(len(inbox.Items)))
		Equal(t, inbox.Items[0].Post, 3)
	})
}

func TestSessionsStayBehindAndReservationsKeepTheirTime(t *testing.T) {
	t.Parallel()
	from, to := shop(t, "sqlite"), NewTeam(t, "sqlite")
	session := from.Owner.StartSession("one")
	reserved, err := session.Raw("path.reserve", map[string]any{"paths": []string{"src/**"}})
	Must(t, err)
	Equal(t, Do(from.Owner, api.MemberList, api.Page{}).Total, 2)
	file := from.Owner.Export()
	if bytes.Contains(file, []byte(`"here"`)) {
		t.Error("the export names a machine")
	}

	to.Server.Close()
	to.Advance(time.Minute)
	to.Start()
	_, err = restore(to.Owner, file)
	Must(t, err)
	to.Owner.Space = "shop"
	Equal(t, Do(to.Owner, api.SessionList, api.Page{}).Total, 0)
	members := Do(to.Owner, api.MemberList, api.Page{})
	Equal(t, [2]int{int(members.Total), len(members.Items)}, [2]int{1, 1})
	listed, err := to.Owner.Raw("path.list", map[string]any{})
	Must(t, err)
	expiry := regexp.MustCompile(`"expires_at":"[^"]+"`)
	Equal(t, expiry.FindStringSubmatch(listed)[0], expiry.FindString(reserved))
}

func TestAFileCannotSpeakForThoseWhoAreHereAlready(t *testing.T) {
	Each(t, func(t *testing.T, to *Team) {
		from := NewTeam(t, "sqlite")
		from.Fill()
		file := from.Owner.Export()
		deputy := to.Person("deputy", "")
		_, err := restore(to.Owner, file, "name", "copy")
		Contains(t, IsRefusal(t, err, api.Exists).Fix, "--same deputy")

		// Nor by leaving them out of its list of identities.
		to.Person("victim", "")
		lines := parse(t, file)
		lines[first(lines, "posts")].Data["author"] = "victim"
		_, err = restore(to.Owner, resign(t, lines), "name", "copy", "same", "deputy")
		Contains(t, IsRefusal(t, err, api.Exists).Message, "victim")

		// An identity never changes its kind or its operator.
		theirs := NewTeam(t, "sqlite")
		theirs.Agent("victim", api.Admin)
		_, err = restore(to.Owner, theirs.Owner.Export(), "name", "copy", "same", "victim")
		Contains(t, IsRefusal(t, err, api.Exists).Message, "a person here")
		Equal(t, Do(deputy, api.SpaceList, api.Page{}).Total, 0)
		Equal(t, Do(deputy, api.TokenList, api.Page{}).Total, 1)

		_, err = restore(to.Owner, file, "name", "copy", "same", "deputy")
		Must(t, err)
		Equal(t, Do(deputy, api.SpaceList, api.Page{}).Items[0].Name, "copy")

		// What a server signed itself needs no vouching.
		_, err = restore(from.Owner, file)
		Contains(t, IsRefusal(t, err, api.Exists).Fix, "--name")
		out, err := restore(from.Owner, file, "name", "again")
		Must(t, err)
		Equal(t, len(out.Created), 0)
	})
}

func TestACraftedFileIsRefusedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	from, to := shop(t, "sqlite"), NewTeam(t, "sqlite")
	Do(from.Owner, api.AgentCreate, api.IdentityIn{Handle: "builder"})
	Do(from.Owner, api.MemberAdd, api.MemberAddIn{Handle: "builder"})
	from.Owner.Add("Parser")
	file := from.Owner.Export()
	insert := func(l line) func([]line) []line {
		return func(lines []line) []line { return slices.Insert(lines, len(lines)-1, l) }
	}
	set := func(recordType, column string, value any) func([]line) []line {
		return func(lines []line) []line { lines[first(lines, recordType)].Data[column] = value; return lines }
	}
	for name, craft := range map[string]func([]line) []line{
		"a token":              insert(line{Type: "tokens", Data: map[string]any{"id": 99}}),
		"an invite":            insert(line{Type: "invites", Data: map[string]any{"number": 1}}),
		"a server's owner":     insert(line{Type: "identity", Data: map[string]any{"handle": "boss", "kind": "person", "server_owner": true}}),
		"a reserved name":      insert(line{Type: "identity", Data: map[string]any{"handle": "rota", "kind": "person"}}),
		"an agent of nobody":   insert(line{Type: "identity", Data: map[string]any{"handle": "stray", "kind": "agent", "operator": "builder"}}),
		"a row of other space": set("tasks", "space", 1),
		"a member to come":     set("members", "handle", "future"),
		"a mistyped column":    set("tasks", "number", "one"),
		"a row given twice":    func(lines []line) []line { return insert(lines[first(lines, "tasks")])(lines) },
		"a setting out of range": func(lines []line) []line {
			lines[0].Data["space"].(map[string]any)["settings"] = map[string]any{"confirmations": 99}
			return lines
		},
	} {
		_, err := restore(to.Owner, resign(t, craft(parse(t, file))))
		if api.CodeOf(err) != api.Invalid {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, err := restore(to.Owner, file[:len(file)-20])
	IsRefusal(t, err, api.Corrupt)
	_, err = restore(to.Owner, file, "key", Do(to.Owner, api.CheckpointGet, api.None{}).Checkpoint.Key)
	IsRefusal(t, err, api.Corrupt)

	var left int
	Must(t, database(to).QueryRow(`
		SELECT (SELECT COUNT(*) FROM events WHERE space <> 1) + (SELECT COUNT(*) FROM restores) + (SELECT COUNT(*) - 1 FROM identities)`).Scan(&left))
	Equal(t, left, 0)
	_, err = restore(to.Owner, file)
	Must(t, err)
}

func TestWhatAKilledRestoreLeftIsDiscarded(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	db := database(team)
	_, err := db.Exec(`INSERT INTO restores VALUES (7, 1), (8, ?); INSERT INTO counters VALUES (7, 'tasks', 1), (8, 'tasks', 1)`, team.Now().UnixMicro())
	Must(t, err)
	team.Server.Close()
	team.Start()
	Eventually(t, "only the restore that may still run is left", func() bool {
		var spaces string
		Must(t, db.QueryRow(`SELECT group_concat(space) FROM counters WHERE space > 1`).Scan(&spaces))
		return spaces == "8"
	})
}
