package importer

import (
	"slices"

	"rota/api"
)

// wait is one prerequisite, with the edge that calls for it.
type wait struct {
	task, on string
	cause    edge
}

func dropped(e edge, why string) api.DroppedEdge {
	return api.DroppedEdge{From: e.from, To: e.to, Type: e.name, Why: why}
}

// order works out what each new issue waits on. A parent waits on its children,
// and a child on whatever blocks its ancestors.
func order(issues []*issue, isNew, exists func(source string) bool) (after map[string][]string, lost []api.DroppedEdge) {
	var direct, ofParents, inherited []wait
	blockers, parents, seen := map[string][]string{}, map[string][]string{}, map[edge]bool{}
	for _, i := range issues {
		for _, e := range i.edges {
			switch {
			case seen[e]:
			case !exists(e.from) || !exists(e.to):
				if isNew(i.source) {
					lost = append(lost, dropped(e, "missing id"))
				}
			case e.kind == blockedBy:
				direct, blockers[e.from] = append(direct, wait{e.from, e.to, e}), append(blockers[e.from], e.to)
			case e.kind == childOf:
				ofParents, parents[e.from] = append(ofParents, wait{e.to, e.from, e}), append(parents[e.from], e.to)
			}
			seen[e] = true
		}
	}
	for _, i := range issues {
		for _, ancestor := range reachable(parents, i.source) {
			for _, blocker := range blockers[ancestor] {
				if blocker != i.source && isNew(i.source) {
					inherited = append(inherited, wait{i.source, blocker, edge{from: i.source, to: blocker, name: "blocks its parent"}})
				}
			}
		}
	}

	// Where there is a loop, what the file says outright is kept first.
	waits := slices.Concat(direct, ofParents, inherited)
	suspect := mayLoop(waits)
	after, among, kept := map[string][]string{}, map[string][]string{}, map[[2]string]bool{}
	for _, w := range waits {
		inLoop := suspect[w.task] && suspect[w.on]
		switch {
		case kept[[2]string{w.task, w.on}], !isNew(w.task) && !isNew(w.on):
		case !isNew(w.task):
			lost = append(lost, dropped(w.cause, "it would change a task that was imported before"))
		case w.task == w.on, inLoop && slices.Contains(reachable(among, w.on), w.task):
			lost = append(lost, dropped(w.cause, "it would close a loop"))
		default:
			after[w.task], kept[[2]string{w.task, w.on}] = append(after[w.task], w.on), true
			if inLoop {
				among[w.task] = append(among[w.task], w.on)
			}
		}
	}
	return after, lost
}

// reachable lists what links lead to from start, nearest first.
func reachable(links map[string][]string, start string) []string {
	if len(links[start]) == 0 {
		return nil
	}
	found, seen := []string{start}, map[string]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, next := range links[found[i]] {
			if !seen[next] {
				found, seen[next] = append(found, next), true
			}
		}
	}
	return found[1:]
}

// mayLoop peels tasks off both ends of the graph and returns what is left,
// which is nothing unless there is a loop. Only those need a search for each edge.
func mayLoop(waits []wait) map[string]bool {
	peel := func(ends func(wait) (from, to string)) map[string]int {
		incoming, outgoing := map[string]int{}, map[string][]string{}
		for _, w := range waits {
			from, to := ends(w)
			incoming[to]++
			outgoing[from] = append(outgoing[from], to)
		}
		var free []string
		for from := range outgoing {
			if incoming[from] == 0 {
				free = append(free, from)
			}
		}
		for i := 0; i < len(free); i++ {
			for _, to := range outgoing[free[i]] {
				if incoming[to]--; incoming[to] == 0 {
					free = append(free, to)
				}
			}
		}
		return incoming
	}
	backwards := peel(func(w wait) (string, string) { return w.on, w.task })
	left := map[string]bool{}
	for source, n := range peel(func(w wait) (string, string) { return w.task, w.on }) {
		left[source] = n > 0 && backwards[source] > 0
	}
	return left
}
