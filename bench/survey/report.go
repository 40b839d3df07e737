package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// observation is what one sort of call costs: by way, in the small and the large space.
type observation struct {
	label string // an operation or a page, then what was given
	took  map[string]*[2][]time.Duration
	bytes int // the most, as JSON or HTML
}

type observations map[string]*observation

func (all observations) add(label, way string, size int, took time.Duration, bytes int) {
	if all[label] == nil {
		all[label] = &observation{label: label, took: map[string]*[2][]time.Duration{}}
	}
	o := all[label]
	if way == "pages" {
		way = "http"
	}
	if o.took[way] == nil {
		o.took[way] = new([2][]time.Duration)
	}
	if o.took[way][size] = append(o.took[way][size], took); way == "http" {
		o.bytes = max(o.bytes, bytes)
	}
}

// median is in milliseconds, and 0 if there was no such call.
func (o *observation) median(way string, size int) float64 {
	if o.took[way] == nil || len(o.took[way][size]) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(o.took[way][size]))
	return sorted[(len(sorted)-1)/2].Seconds() * 1000
}

func (o *observation) growth() float64 {
	if o.median("http", 0) == 0 {
		return 0
	}
	return o.median("http", 1) / o.median("http", 0)
}

func (o *observation) subject() string { return strings.Fields(o.label)[0] }

// print lists each operation and page at most once in a table, by its worst sort of call.
func (all observations) print() {
	list := slices.Collect(maps.Values(all))
	subjects := map[string]bool{}
	for _, o := range list {
		subjects[o.subject()] = true
	}
	fmt.Printf("%d operations and pages, in %d sorts of call. Times are medians, in milliseconds.\n", len(subjects), len(list))
	for _, table := range []struct {
		by   string
		cost func(*observation) float64
	}{
		{"time", func(o *observation) float64 { return max(o.median("http", 1), o.median("cli", 1), o.median("mcp", 1)) }},
		{"growth", (*observation).growth},
		{"bytes", func(o *observation) float64 { return float64(o.bytes) }},
	} {
		slices.SortFunc(list, func(a, b *observation) int { return cmp.Compare(table.cost(b), table.cost(a)) })
		fmt.Printf("\n| Worst by %s | HTTP, small | HTTP, large | Growth | CLI, large | MCP, large | Most KB |\n|---|---|---|---|---|---|---|\n", table.by)
		shown := map[string]bool{}
		for _, o := range list {
			if shown[o.subject()] || len(shown) == *worst {
				continue
			}
			shown[o.subject()] = true
			fmt.Printf("| `%s` |", o.label)
			for _, figure := range []float64{o.median("http", 0), o.median("http", 1), o.growth(), o.median("cli", 1), o.median("mcp", 1), float64(o.bytes) / 1000} {
				if figure > 0 {
					fmt.Printf(" %.1f", figure)
				}
				fmt.Print(" |")
			}
			fmt.Println()
		}
	}
}
