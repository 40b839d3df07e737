package export_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"rota/api"
	"rota/internal/export"
	. "rota/internal/rotatest"
)

func verify(file []byte) error {
	_, err := export.Verify(bytes.NewReader(file), export.Trust{})
	return err
}

func hasFault(t testing.TB, err error, fault string, record int) {
	t.Helper()
	refusal := IsRefusal(t, err, api.Corrupt)
	if refusal.Details["fault"] != fault || fmt.Sprint(refusal.Details["record"]) != fmt.Sprint(record) || !strings.HasPrefix(refusal.Message, fmt.Sprint("record ", record, " ")) {
		t.Fatalf("want record %d %s, got %v %v", record, fault, refusal, refusal.Details)
	}
}

func TestVerifyPassesAfterATaskIsDeletedAndAPostHidden(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Fill()
		file, present := team.Owner.Export(), Do(team.Owner, api.CheckpointGet, api.None{}).Checkpoint
		verified, err := export.Verify(bytes.NewReader(file), export.Trust{Key: present.Key, Checkpoint: &present})
		Must(t, err)
		Equal(t, verified.Events, team.Events())
		Equal(t, verified.Root, present.Root)
		Contains(t, string(file), `"task.deleted"`, `"post.hidden"`, "Parser")
		for _, erased := range []string{"Erasable", "Hideous"} {
			if bytes.Contains(file, []byte(erased)) {
				t.Errorf("the export holds the erased word %s", erased)
			}
		}
	})
}

// Verifying knows which texts each event commits to, so it must keep up with every rule.
func TestVerifyPassesWhateverMembersDo(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	busy := team.Fill()
	spared := []string{"space.archive", "space.leave", "space.transfer", "member.remove", "member.block"}
	for _, m := range []*Member{busy.Builder, busy.Checker, team.Owner} {
		for _, op := range api.Operations() {
			for _, in := range busy.Plausible(op) {
				if op.Write && op.InSpace() && !slices.Contains(spared, op.Name) {
					_, _ = m.Raw(op.Name, in)
				}
			}
		}
		Must(t, verify(team.Owner.Export()))
		team.Advance(48 * time.Hour)
	}
	for post := range Do(team.Owner, api.PostList, api.PostListIn{}).Total {
		Do(team.Owner, api.PostHide, api.PostReasonIn{PostIn: api.PostIn{Post: post + 1}, Reason: "All of it"})
	}
	file := team.Owner.Export()
	Must(t, verify(file))
	for _, l := range parse(t, file) {
		if l.Type == "events" && (l.Data["type"] == "post.sent" || l.Data["type"] == "task.result") && l.Data["salt"] != "" {
			t.Errorf("a hidden text could be guessed from %v", l.Data)
		}
	}
	_, err := restore(NewTeam(t, "sqlite").Owner, file, "name", "copy")
	Must(t, err)
}

func TestVerifyNamesTheRecordThatWasTouched(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	team.Fill()
	lines := bytes.SplitAfter(bytes.TrimSpace(team.Owner.Export()), []byte("\n"))
	lines[len(lines)-1] = append(lines[len(lines)-1], '\n')
	check := func(parts ...[][]byte) error { return verify(bytes.Join(slices.Concat(parts...), nil)) }
	for i, line := range lines {
		if i > 2 && i < len(lines)-3 && i%17 != 0 {
			continue
		}
		before, after, n := lines[:i], lines[i+1:], i+1
		changed := bytes.Replace(line, []byte(`"data":{`), []byte(`"data":{"x":1,`), 1)
		hasFault(t, check(before, [][]byte{changed}, after), "altered", n)
		hasFault(t, check(before, [][]byte{line[:len(line)/2]}), "truncated", n)
		if len(after) == 0 {
			hasFault(t, check(before), "truncated", n)
			hasFault(t, check(lines, lines[1:2]), "altered", n+1)
			continue
		}
		hasFault(t, check(before, after), "missing", n)
		hasFault(t, check(before, after[:1], [][]byte{line}, after[1:]), "reordered", n)
		hasFault(t, check(lines[:n], lines[i:]), "repeated", n)
		hasFault(t, check(lines[:n]), "truncated", n+1)
	}
	Contains(t, check(lines[:5], lines[6:]).Error(), "record 6 (event 5) is missing")
	for _, other := range []string{"", "\n", "hello\n", `{"id":"bd-1"}` + "\n"} {
		Contains(t, IsRefusal(t, verify([]byte(other)), api.Corrupt).Message, "not a rota export")
	}
}

func TestVerifyReadsAFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	team.Fill()
	file := team.Owner.Export()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(file)
	Must(t, err)
	for _, saved := range [][]byte{
		append([]byte("\ufeff"), file...), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n\r\n")), bytes.TrimSpace(file), wide, join(t, parse(t, file)),
	} {
		Must(t, verify(saved))
	}
}

func TestNewSumsDoNotHideAChange(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	team.Fill()
	file, key := team.Owner.Export(), Do(team.Owner, api.CheckpointGet, api.None{}).Checkpoint.Key

	lines := parse(t, file)
	lines[3].Data["actor"] = "builder"
	hasFault(t, verify(join(t, resum(t, lines))), "altered", 4)
	hasFault(t, verify(join(t, resum(t, slices.Delete(parse(t, file), 3, 4)))), "missing", 4)

	lines = parse(t, file)
	lines[first(lines, "members")].Data["role"] = "owner"
	hasFault(t, verify(join(t, resum(t, lines))), "signature", len(lines))

	forged := resign(t, lines)
	Must(t, verify(forged))
	_, err := export.Verify(bytes.NewReader(forged), export.Trust{Key: key})
	Contains(t, IsRefusal(t, err, api.Corrupt).Message, "another key")
}

func TestVerifyFindsWhatWasChangedInTheStore(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	team.Fill()
	db, undo := database(team), "BEGIN;"
	for _, table := range []string{"posts", "events", "task_revisions", "task_entries", "doc_bodies", "gates", "grants", "attachments"} {
		_, err := db.Exec(fmt.Sprintf(`CREATE TABLE kept_%[1]s AS SELECT * FROM %[1]s`, table))
		Must(t, err)
		undo += fmt.Sprintf(`DELETE FROM %[1]s; INSERT INTO %[1]s SELECT * FROM kept_%[1]s;`, table)
	}
	for change, named := range map[string]string{
		`UPDATE posts SET body = 'Approved' WHERE number = 2`:                                       `"post:2"`,
		`UPDATE posts SET body = 'Back again' WHERE number = 4`:                                     `"post:4"`,
		`DELETE FROM posts WHERE number = 3`:                                                        `"post:3", which is missing`,
		`DELETE FROM posts WHERE number = 3; UPDATE events SET salt = x'' WHERE subject = 'post:3'`: `"post:3", which is missing`,
		`UPDATE task_revisions SET body = 'Less' WHERE task = 2 AND revision = 2`:                   `"task:2@2"`,
		`UPDATE task_entries SET entry = replace(entry, 'Halfway', 'Done')`:                         `"task:2/`,
		`UPDATE doc_bodies SET body = '' WHERE number = 2`:                                          `"doc:main@2"`,
		`UPDATE gates SET title = 'Lunch'`:                                                          `"gate:1"`,
		`UPDATE grants SET action = 'Anything'`:                                                     `"grant:1"`,
		`UPDATE attachments SET content = x'00'`:                                                    `its hash`,
		`UPDATE events SET actor = 'deputy' WHERE seq = 7`:                                          `(event 7) was altered`,
		`DELETE FROM events WHERE seq = 7`:                                                          `(event 7) is missing`,
		`INSERT INTO grants SELECT space, 2, agent, gate, issued_by, 1, 9, 0, 'Deploy' FROM grants`: `nothing of "grant:2"`,
	} {
		_, err := db.Exec(undo + change + "; COMMIT")
		Must(t, err)
		Contains(t, IsRefusal(t, verify(team.Owner.Export()), api.Corrupt).Message, named)
		Equal(t, Do(team.Owner, api.CheckpointGet, api.None{}).Checkpoint.Verified, !strings.Contains(change, "seq"))
	}
}

func TestAKeptCheckpointFindsARewrittenHistory(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	early := team.Owner.Export()
	Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Public})
	kept := Do(team.Owner, api.CheckpointGet, api.None{}).Checkpoint
	against := func(file []byte, c api.Checkpoint) error {
		_, err := export.Verify(bytes.NewReader(file), export.Trust{Checkpoint: &c})
		return err
	}
	team.Agent("builder", api.Writer)
	Must(t, against(team.Owner.Export(), kept))
	Contains(t, IsRefusal(t, against(early, kept), api.Corrupt).Message, "had 3 at the checkpoint")

	_, err := database(team).Exec(`DELETE FROM events WHERE seq >= 3`)
	Must(t, err)
	team.Agent("checker", api.Writer)
	Must(t, verify(team.Owner.Export()))
	Contains(t, IsRefusal(t, against(team.Owner.Export(), kept), api.Corrupt).Message, "first 3 events")

	kept.Size = 2
	IsRefusal(t, against(early, kept), api.Invalid)
}
