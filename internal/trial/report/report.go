package report

import (
	"slices"

	"rota/internal/trial/manifest"
	"rota/internal/trial/paired"
)

// Report is a trial's outcome.
type Report struct {
	Name        string       `json:"name"`
	Manifest    string       `json:"manifest_sha256"`
	Seed        int          `json:"seed"`
	Repeats     int          `json:"repeats"`
	Primary     string       `json:"primary"`
	Runs        int          `json:"runs"`
	Planned     int          `json:"planned"`
	Commands    bool         `json:"commands_only"` // no agent is a client, so rota cannot tell whether a model took part
	Arms        []Arm        `json:"arms"`
	Comparisons []Comparison `json:"comparisons"`
}

// Arm sums up one arm's runs.
type Arm struct {
	Name       string         `json:"name"`
	Agents     []string       `json:"agents"`
	Playbook   string         `json:"playbook"`
	Endings    map[string]int `json:"endings"`
	Categories map[string]int `json:"categories"` // the grader's
}

// Group is a kind of case. Kinds are never pooled.
type Group string

// The groups.
const (
	Main     Group = "main"
	HeldOut  Group = "held_out"
	Controls Group = "controls"
)

// Comparison sets one arm against the baseline, on one group of cases.
type Comparison struct {
	Arm      string    `json:"arm"`
	Baseline string    `json:"baseline"`
	Group    Group     `json:"group"`
	Differs  []string  `json:"differs_in"`
	Workflow bool      `json:"workflow_comparison"` // it cannot say which difference had an effect
	Pairs    int       `json:"pairs"`
	Verdict  Verdict   `json:"verdict"`  // the primary measure's
	Measures []Measure `json:"measures"` // the primary first
}

// Verdict is what the pairs show about an arm.
type Verdict string

// The verdicts.
const (
	Higher       Verdict = "higher"
	Lower        Verdict = "lower"
	NoneFound    Verdict = "none_found"
	Inconclusive Verdict = "inconclusive" // too few pairs
	Missing      Verdict = "missing"      // some run lacks the figure
)

// Measure is one paired difference: the arm's mean less the baseline's. A figure
// that cannot be had is null.
type Measure struct {
	Name       string   `json:"name"`
	Label      string   `json:"label"`
	Unit       Unit     `json:"unit"`
	Verdict    Verdict  `json:"verdict"`
	Baseline   *float64 `json:"baseline"`
	Arm        *float64 `json:"arm"`
	Difference *float64 `json:"difference"`
	Low        *float64 `json:"low"`
	High       *float64 `json:"high"`
	P          *float64 `json:"p"` // adjusted for the others that were tested with it
	Pairs      []Pair   `json:"pairs"`
}

// Pair is one case in two arms, each the mean of its repeats.
type Pair struct {
	Case     string  `json:"case"`
	Baseline float64 `json:"baseline"`
	Arm      float64 `json:"arm"`
}

// Build compares each arm with the first, from graded records.
func Build(m *manifest.Manifest, planned int, records []Record) *Report {
	r := &Report{
		Name: m.Name, Manifest: m.SHA256(), Seed: m.Seed, Repeats: m.Repeats, Primary: m.Primary, Runs: len(records), Planned: planned,
		Commands: !slices.ContainsFunc(m.Agents, func(a manifest.Agent) bool { return a.Harness != "" }),
	}
	bySlot := map[manifest.Slot]*Record{}
	for i := range records {
		bySlot[records[i].Slot] = &records[i]
	}
	for _, arm := range m.Arms {
		r.Arms = append(r.Arms, summarise(arm, records))
	}
	all := measures(m, records)
	for _, group := range []Group{Main, HeldOut, Controls} {
		var primaries []*Measure
		for _, arm := range m.Arms[1:] {
			cases := match(m, group, arm.Name, bySlot)
			if len(cases) == 0 && group != Main {
				continue
			}
			c := Comparison{Arm: arm.Name, Baseline: m.Arms[0].Name, Group: group, Differs: m.Differences(m.Arms[0], arm), Pairs: len(cases)}
			c.Workflow, c.Measures = len(c.Differs) > 1, make([]Measure, len(all))
			var others []*Measure
			for i, measure := range all {
				c.Measures[i], others = compare(measure, cases), append(others, &c.Measures[i])
			}
			judge(others[1:])
			r.Comparisons, primaries = append(r.Comparisons, c), append(primaries, others[0])
		}
		judge(primaries)
	}
	for i, c := range r.Comparisons {
		r.Comparisons[i].Verdict = c.Measures[0].Verdict
	}
	return r
}

func summarise(arm manifest.Arm, records []Record) Arm {
	sum := Arm{arm.Name, arm.Agents, arm.Playbook.Version, map[string]int{}, map[string]int{}}
	for _, r := range records {
		if r.Arm != arm.Name {
			continue
		}
		if sum.Endings[string(r.Ending)]++; r.Grade.Category != "" {
			sum.Categories[r.Grade.Category]++
		}
	}
	return sum
}

// matched is the repeats of one case that both arms have run.
type matched struct {
	name          string
	baseline, arm []*Record
}

func match(m *manifest.Manifest, group Group, arm string, records map[manifest.Slot]*Record) (cases []matched) {
	for _, c := range m.Cases {
		both := matched{name: c.Name}
		for repeat := 1; repeat <= m.Repeats && groupOf(c) == group; repeat++ {
			first := records[manifest.Slot{Case: c.Name, Repeat: repeat, Arm: m.Arms[0].Name}]
			second := records[manifest.Slot{Case: c.Name, Repeat: repeat, Arm: arm}]
			if first != nil && second != nil {
				both.baseline, both.arm = append(both.baseline, first), append(both.arm, second)
			}
		}
		if len(both.arm) > 0 {
			cases = append(cases, both)
		}
	}
	return cases
}

func groupOf(c manifest.Case) Group {
	switch {
	case c.Control:
		return Controls
	case c.HeldOut:
		return HeldOut
	}
	return Main
}

// compare takes a case as one pair however often it was repeated, since its
// repeats are not independent. It drops no pair for a missing figure: the runs
// that lack one, such as those that were cut off, are not like the rest.
func compare(of measure, cases []matched) Measure {
	m := Measure{Name: of.name, Label: of.label, Unit: of.unit, Verdict: Inconclusive}
	baseline := means(of, cases, func(c matched) []*Record { return c.baseline })
	arm := means(of, cases, func(c matched) []*Record { return c.arm })
	if len(baseline) > 0 {
		m.Baseline = new(paired.Mean(baseline))
	}
	if len(arm) > 0 {
		m.Arm = new(paired.Mean(arm))
	}
	if m.Baseline == nil || m.Arm == nil {
		if len(cases) > 0 {
			m.Verdict = Missing
		}
		return m
	}
	differences := make([]float64, len(cases))
	for i, c := range cases {
		differences[i], m.Pairs = arm[i]-baseline[i], append(m.Pairs, Pair{c.name, baseline[i], arm[i]})
	}
	if m.Difference = new(paired.Mean(differences)); len(cases) < paired.MinPairs {
		return m
	}
	estimate := paired.Differences
	if of.unit == Share {
		estimate = paired.Shares
	}
	e := estimate(differences)
	m.Verdict, m.Low, m.High, m.P = NoneFound, &e.Low, &e.High, &e.P
	return m
}

// means is one arm's value for each case, or nil if any run lacks it.
func means(of measure, cases []matched, side func(matched) []*Record) (values []float64) {
	for _, c := range cases {
		var repeats []float64
		for _, record := range side(c) {
			value := of.of(record)
			if value == nil {
				return nil
			}
			repeats = append(repeats, *value)
		}
		values = append(values, paired.Mean(repeats))
	}
	return values
}

// judge gives verdicts to measures that share one chance of a false finding.
// One that is the same in every pair could never be a finding, and takes no share.
func judge(family []*Measure) {
	family = slices.DeleteFunc(family, func(m *Measure) bool { return m.P == nil || m.Identical() })
	p := make([]*float64, len(family))
	for i, m := range family {
		p[i] = m.P
	}
	paired.Holm(p)
	for _, m := range family {
		switch {
		case *m.P >= paired.Alpha:
		case *m.Low > 0:
			m.Verdict = Higher
		case *m.High < 0:
			m.Verdict = Lower
		}
	}
}

// Identical reports whether both arms had the same value in every pair.
func (m Measure) Identical() bool {
	return len(m.Pairs) > 0 && !slices.ContainsFunc(m.Pairs, func(p Pair) bool { return p.Arm != p.Baseline })
}
