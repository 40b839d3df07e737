package main

import (
	"fmt"
	"time"
)

const header = "| Measure | rota | Beside | Ratio | Must reach | Aim |\n|---|---|---|---|---|---|\n"

// atMost prints a cost beside its floor. Its goals are what it must reach, then what it aims for.
func atMost(measure string, own time.Duration, beside string, floor time.Duration, goals ...float64) {
	ratio := float64(own) / float64(floor)
	row(measure, millis(own), beside+" "+millis(floor), fmt.Sprintf("%.2f", ratio), goals, func(goal float64) bool { return ratio <= goal })
}

// atLeast prints a rate beside a peer's.
func atLeast(measure string, own float64, peer string, theirs float64, goals ...float64) {
	ratio := own / theirs
	row(measure, fmt.Sprintf("%.0f/s", own), fmt.Sprintf("%s %.0f/s", peer, theirs), fmt.Sprintf("%.2f", ratio), goals, func(goal float64) bool { return ratio >= goal })
}

// within prints a size beside its limits.
func within(measure string, own float64, unit string, goals ...float64) {
	row(measure, fmt.Sprintf("%.0f %s", own, unit), "", "", goals, func(goal float64) bool { return own <= goal })
}

// none stands for a goal that is not set.
const none = 0

func row(measure, own, beside, ratio string, goals []float64, met func(goal float64) bool) {
	var verdicts [2]string
	for i, goal := range goals {
		switch {
		case goal == none:
		case met(goal):
			verdicts[i] = fmt.Sprintf("%g: met", goal)
		default:
			verdicts[i] = fmt.Sprintf([]string{"**%g: missed**", "%g: not met"}[i], goal)
		}
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", measure, own, beside, ratio, verdicts[0], verdicts[1])
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
