package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rota/api"
	"rota/internal/rotatest"
)

// sizedJob prepares work of a size on a site. The work gets the number of its repeat.
type sizedJob struct {
	name    string
	size    int // at its limit, if it has one
	prepare func(s *site, size int) (work func(repeat int))
}

// measureLimits runs each job at a size and at a tenth of it, each on a new server.
func measureLimits() {
	cluster := must(rotatest.StartCluster(""))
	defer cluster.Stop()
	databases := 0
	for _, db := range []string{"SQLite", "PostgreSQL"} {
		for _, job := range sizedJobs {
			var costs [2]cost
			for i, parts := range []int{10, 1} {
				source := "sqlite"
				if databases++; db != "SQLite" {
					check(cluster.Exec(fmt.Sprint("CREATE DATABASE sized", databases)))
					source = cluster.URL(fmt.Sprint("sized", databases))
				}
				costs[i] = job.cost(source, parts)
			}
			growth(fmt.Sprintf(job.name+", %s", job.size, db), costs[0], costs[1])
		}
	}
	growth(fmt.Sprintf("Verifying %d tasks", exportedTasks), verifying(10), verifying(1))
}

const exportedTasks = 20_000

func growth(measure string, tenth, whole cost) {
	slower, larger := float64(whole.time)/float64(tenth.time), whole.megabytes/tenth.megabytes
	row(measure, whole.String(), "a tenth: "+tenth.String(), fmt.Sprintf("%.1f, %.1f", slower, larger),
		[]float64{10}, func(goal float64) bool { return max(slower, larger) <= goal })
}

type cost struct {
	time      time.Duration // the best of the repeats
	megabytes float64       // the peak
}

func (c cost) String() string { return fmt.Sprintf("%s, %.0f MB", millis(c.time), c.megabytes) }

func (job sizedJob) cost(db string, parts int) cost {
	s := newSite(db)
	defer s.close()
	work := job.prepare(s, job.size/parts)
	const resetPeak = "5"
	check(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", s.pid), []byte(resetPeak), 0))
	return cost{best(parts, work), s.megabytes("VmHWM")}
}

// best is the time of one part. Each timing covers as many parts as make the whole
// job, so that both sizes meet as much garbage collection and noise.
func best(parts int, work func(repeat int)) time.Duration {
	var timings samples
	for started := time.Now(); len(timings) < 2 || len(timings) < 15 && time.Since(started) < time.Second; {
		timings.time(func() {
			for i := range parts {
				work(len(timings)*parts + i)
			}
		})
	}
	return timings.quantile(0) / time.Duration(parts)
}

// verifying needs no server. Its memory is read before its input is closed.
func verifying(parts int) cost {
	s := newSite("sqlite")
	defer s.close()
	file, verify := exported(s, exportedTasks/parts), s.command(binary("rota"), "verify", "-")
	stdin := must(verify.StdinPipe())
	check(verify.Start())
	must(stdin.Write(must(os.ReadFile(file))))
	peak := (&site{pid: verify.Process.Pid}).megabytes("VmHWM")
	check(errors.Join(stdin.Close(), verify.Wait()))
	return cost{best(parts, func(int) { s.rota("verify", file) }), peak}
}

// lines is text of a size in bytes.
func lines(size int, line func(i int) string) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		text.WriteString(line(i) + "\n")
	}
	return text.String()[:size]
}

func proseLine(int) string { return message() }

func sectionLine(i int) string {
	if i%5 == 0 {
		return "## Notes"
	}
	return message()
}

func posting(line func(int) string) func(*site, int) func(int) {
	return func(s *site, size int) func(int) {
		body := lines(size, line)
		return func(int) { call(s.owner, api.PostSend, api.PostSendIn{PostWords: api.PostWords{Body: body}}) }
	}
}

func publishing(line func(int) string) func(*site, int) func(int) {
	return func(s *site, size int) func(int) {
		body := lines(size, line)
		return func(repeat int) {
			call(s.owner, api.DocPropose, api.DocProposeIn{Body: body, Base: int64(repeat)})
			call(s.owner, api.DocGet, api.DocGetIn{})
		}
	}
}

// comparing changes one line in every so many.
func comparing(every int) func(*site, int) func(int) {
	return func(s *site, size int) func(int) {
		before := strings.Split(lines(size, proseLine), "\n")
		call(s.owner, api.DocPropose, api.DocProposeIn{Body: strings.Join(before, "\n")})
		for i := 0; i < len(before); i += every {
			before[i] = strings.ToUpper(before[i])
		}
		call(s.owner, api.DocPropose, api.DocProposeIn{Body: strings.Join(before, "\n"), Base: 1})
		return func(int) { call(s.owner, api.DocCompare, api.DocCompareIn{}) }
	}
}

// exported fills the space, and returns a file with its export.
func exported(s *site, tasks int) string {
	s.plan(tasks, true, "")
	s.env = append(s.env, "ROTA_TOKEN="+s.owner.Token)
	file := filepath.Join(s.dir, "export.jsonl")
	s.rota("export", file)
	return file
}

var sizedJobs = []sizedJob{
	{"A post of %d bytes", 64 << 10, posting(proseLine)},
	{"A post of %d bytes of mentions and links", 64 << 10, posting(func(i int) string { return fmt.Sprintf("@a%d [[%[1]d]]", i) })},
	{"A document of %d bytes, written and read", api.MaxDocument, publishing(sectionLine)},
	{"A document of %d bytes of like headings", api.MaxDocument, publishing(func(int) string { return "# Notes [[1]]" })},
	{"Comparing %d bytes, one line in 20 changed", api.MaxDocument, comparing(20)},
	{"Comparing %d bytes, all changed", api.MaxDocument, comparing(1)},
	{"An attachment of %d bytes, written and read", api.MaxAttachment, func(s *site, size int) func(int) {
		content := make([]byte, size)
		must(rand.Read(content))
		return func(repeat int) {
			content[0] = byte(repeat)
			call(s.owner, api.AttachmentGet, api.AttachmentIn{SHA256: call(s.owner, api.AttachmentAdd, api.AttachmentAddIn{Content: content}).Attachment.SHA256})
		}
	}},
	{"A task with %d prerequisites", 256, func(s *site, size int) func(int) {
		s.plan(size, true, "")
		task := api.NewTask{Title: "Last"}
		for i := range size {
			task.After = append(task.After, api.TaskNumber(int64(i+1)))
		}
		return func(int) { call(s.owner, api.TaskAdd, task) }
	}},
	{"A task with %d tags", 32, func(s *site, size int) func(int) {
		task := api.NewTask{Title: "Tagged"}
		for i := range size {
			task.Tags = append(task.Tags, fmt.Sprint("tag", i))
		}
		return func(int) { call(s.owner, api.TaskAdd, task) }
	}},
	{"A plan of %d tasks", 10_000, func(s *site, size int) func(int) { return func(int) { s.plan(size, true, "") } }},
	{"Export of %d tasks", exportedTasks, func(s *site, size int) func(int) {
		file := exported(s, size)
		return func(int) { s.rota("export", file, "--force") }
	}},
	{"Restoring %d tasks", exportedTasks, func(s *site, size int) func(int) {
		file := exported(s, size)
		return func(repeat int) { s.rota("restore", file, "--name", fmt.Sprint("copy", repeat)) }
	}},
}
