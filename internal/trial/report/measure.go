package report

import (
	"maps"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/trial/manifest"
)

// Unit says how a measure's values read.
type Unit string

// The units.
const (
	Share   Unit = "share"
	Count   Unit = "count"
	Seconds Unit = "seconds"
	Dollars Unit = "usd"
)

// ownPrefix starts the name of a count that the grader reports.
const ownPrefix = "counts."

const membersAccepted = "members_accepted"

// measure is one thing that arms are compared on. No number of messages is one.
type measure struct {
	name, label string
	unit        Unit
	of          func(*Record) *float64 // nil where it is not known
}

func seconds(d api.Duration) *float64 { return new(d.Std().Seconds()) }
func count(n int) *float64            { return new(float64(n)) }

func share(g Grade) float64 {
	if *g.Accepted {
		return 1
	}
	return 0
}

func builtIn() []measure {
	return []measure{
		{"accepted", "Accepted outcomes", Share, func(r *Record) *float64 { return new(share(*r.Grade)) }},
		{membersAccepted, "Members' work accepted", Share, func(r *Record) *float64 {
			if len(r.MemberGrades) == 0 {
				return nil
			}
			sum := 0.0
			for _, g := range r.MemberGrades {
				sum += share(g)
			}
			return new(sum / float64(len(r.MemberGrades)))
		}},
		{"wrong", "Wrong findings", Count, func(r *Record) *float64 { return r.Grade.Wrong }},
		{"overlooked", "Overlooked findings", Count, func(r *Record) *float64 { return r.Grade.Overlooked }},
		{"time_until_checked", "Time until checked", Seconds, func(r *Record) *float64 { return seconds(r.TimeUntilChecked) }},
		{"time_blocked", "Time blocked", Seconds, func(r *Record) *float64 { return seconds(r.TimeBlocked) }},
		{"scheduler_delay", "Scheduler delay", Seconds, func(r *Record) *float64 { return seconds(r.Runs.SchedulerDelay) }},
		{"work_done_twice", "Work done twice", Count, func(r *Record) *float64 { return count(r.WorkDoneTwice) }},
		{"merge_conflicts", "Merge conflicts", Count, func(r *Record) *float64 { return count(r.MergeConflicts) }},
		{"advice_adopted", "Advice that changed an artifact", Count, func(r *Record) *float64 { return count(r.AdviceAdopted) }},
		{"asks_expired", "Asks that expired", Count, func(r *Record) *float64 { return count(r.AsksExpired) }},
		{"interventions", "People's interventions", Count, func(r *Record) *float64 { return count(r.Interventions) }},
		{"undelivered_mail", "Undelivered mail", Count, func(r *Record) *float64 { return count(r.UndeliveredMail) }},
		{"loops", "Loops", Count, func(r *Record) *float64 { return count(r.Loops) }},
		{"tokens", "Tokens", Count, func(r *Record) *float64 {
			if r.Runs.Tokens == nil {
				return nil
			}
			return new(float64(*r.Runs.Tokens))
		}},
		{"cost", "Cost", Dollars, func(r *Record) *float64 { return r.Runs.CostUSD }},
	}
}

// CheckPrimary refuses a primary measure that no report could have.
func CheckPrimary(trial *manifest.Manifest) error {
	name := trial.Primary
	if name == membersAccepted && !trial.Grader.Members {
		return api.Errorf(api.Invalid, "primary is %s, but members are not graded", name).WithFix("Give the grader members = true.")
	}
	var names []string
	for _, m := range builtIn() {
		names = append(names, m.name)
	}
	if slices.Contains(names, name) || strings.HasPrefix(name, ownPrefix) {
		return nil
	}
	return api.Errorf(api.Invalid, "primary cannot be %.70q", name).
		WithFix("Use one of %s, or %sNAME for a count of the grader's.", strings.Join(names, ", "), ownPrefix)
}

// measures adds the grader's own counts to the built-in ones, and puts the primary first.
func measures(trial *manifest.Manifest, records []Record) []measure {
	primary := trial.Primary
	own := map[string]bool{}
	if name, ok := strings.CutPrefix(primary, ownPrefix); ok {
		own[name] = true
	}
	for _, r := range records {
		for name := range r.Grade.Counts {
			own[name] = true
		}
	}
	all := slices.DeleteFunc(builtIn(), func(m measure) bool { return m.name == membersAccepted && !trial.Grader.Members })
	for _, name := range slices.Sorted(maps.Keys(own)) {
		all = append(all, measure{ownPrefix + name, "Grader: " + strings.ReplaceAll(name, "_", " "), Count, func(r *Record) *float64 {
			if n, reported := r.Grade.Counts[name]; reported {
				return &n
			}
			return nil
		}})
	}
	i := slices.IndexFunc(all, func(m measure) bool { return m.name == primary })
	return slices.Concat(all[i:i+1], all[:i], all[i+1:])
}
