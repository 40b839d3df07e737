package web

import (
	"fmt"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/web/layered"
)

// mostNodes bounds the gates of a drawing, as its limit does the tasks.
const mostNodes = 300

var graphSpacing = layered.Spacing{Width: 208, Height: 68, ColumnGap: 48, RowGap: 14}

// graph is a drawing of tasks and the gates that they wait on.
type graph struct {
	layered.Spacing
	Size     layered.Point
	Nodes    []graphNode
	Edges    []graphEdge
	Unlinked []api.GraphTask
	Focus    int64
}

type graphNode struct {
	layered.Point
	Key  string
	Task *api.GraphTask
	Gate *api.Gate
}

type graphEdge struct {
	layered.Edge
	Ends string // the keys of its nodes
	Met  bool   // it no longer holds anything back
	Path string
}

func drawGraph(v *visit, tasks []api.GraphTask, focus int64) graph {
	g := graph{Spacing: graphSpacing, Focus: focus}
	byNumber, placed := map[int64]*api.GraphTask{}, map[string]int{}
	for i := range tasks {
		byNumber[tasks[i].Number] = &tasks[i]
	}
	place := func(node graphNode) int {
		if _, known := placed[node.Key]; !known {
			placed[node.Key], g.Nodes = len(g.Nodes), append(g.Nodes, node)
		}
		return placed[node.Key]
	}
	taskNode := func(number int64) graphNode {
		return graphNode{Key: fmt.Sprint("task-", number), Task: byNumber[number]}
	}
	link := func(from, to graphNode, met bool) {
		g.Edges = append(g.Edges, graphEdge{Edge: layered.Edge{From: place(from), To: place(to)}, Ends: from.Key + " " + to.Key, Met: met})
	}
	// What moves comes first, and so stands at the top.
	for _, t := range slices.SortedStableFunc(slices.Values(tasks), func(a, b api.GraphTask) int { return stillness(a) - stillness(b) }) {
		for _, before := range t.After {
			if byNumber[before] != nil {
				link(taskNode(before), taskNode(t.Number), !slices.Contains(t.WaitsFor, before))
			}
		}
		for _, gate := range t.WaitsForGates {
			node := graphNode{Key: fmt.Sprint("gate-", gate)}
			if _, known := placed[node.Key]; !known && len(g.Nodes) < mostNodes {
				node.Gate = new(peek(v, api.GateGet, api.GateIn{Gate: gate}).Gate)
			} else if !known {
				continue
			}
			link(node, taskNode(t.Number), false)
		}
	}
	for _, t := range tasks {
		if _, linked := placed[taskNode(t.Number).Key]; !linked {
			g.Unlinked = append(g.Unlinked, t)
		}
	}
	g.dropImplied()
	g.layOut()
	return g
}

func stillness(t api.GraphTask) int {
	return slices.Index([]api.TaskState{api.TaskClaimed, api.TaskIsDone, api.TaskOpen, api.TaskAccepted, api.TaskRetired, api.TaskDeleted}, t.State)
}

// dropImplied leaves out each edge that a longer path stands for. An edge that
// still holds a task back gives way only to others that do.
func (g *graph) dropImplied() {
	leaving := make([][]graphEdge, len(g.Nodes))
	for _, e := range g.Edges {
		leaving[e.From] = append(leaving[e.From], e)
	}
	g.Edges = slices.DeleteFunc(g.Edges, func(direct graphEdge) bool {
		seen := make([]bool, len(g.Nodes))
		var reaches func(from int) bool
		reaches = func(from int) bool {
			seen[from] = true
			return from == direct.To || slices.ContainsFunc(leaving[from], func(e graphEdge) bool {
				return e.Edge != direct.Edge && (direct.Met || !e.Met) && !seen[e.To] && reaches(e.To)
			})
		}
		return reaches(direct.From)
	})
}

func (g *graph) layOut() {
	edges := make([]layered.Edge, len(g.Edges))
	for i, e := range g.Edges {
		edges[i] = e.Edge
	}
	drawing := layered.Place(len(g.Nodes), edges, g.Spacing)
	g.Size = layered.Point{X: drawing.Width, Y: drawing.Height}
	for i, corner := range drawing.Nodes {
		g.Nodes[i].Point = corner
	}
	for i, route := range drawing.Routes {
		var path strings.Builder
		for gap := range slices.Chunk(route, 2) {
			from, to := gap[0], gap[1]
			middle := (from.X + to.X) / 2
			fmt.Fprintf(&path, "L%.0f %.1fC%.0f %.1f %.0f %.1f %.0f %.1fH%.0f", from.X, from.Y, middle, from.Y, middle-6, to.Y, to.X-8, to.Y, to.X-1)
		}
		g.Edges[i].Path = "M" + path.String()[1:]
	}
}
