package layered

import (
	"math/rand/v2"
	"testing"
)

var spacing = Spacing{Width: 100, Height: 40, ColumnGap: 30, RowGap: 10}

func TestNothingOverlapsAndEveryEdgePointsRight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		n := 2 + random.IntN(40)
		rank := random.Perm(n)
		var edges []Edge
		for range random.IntN(2 * n) {
			if a, b := random.IntN(n), random.IntN(n); rank[a] < rank[b] {
				edges = append(edges, Edge{a, b})
			}
		}
		d := Place(n, edges, spacing)
		for i, a := range d.Nodes {
			if a.X < 0 || a.Y < 0 || a.X+spacing.Width > d.Width || a.Y+spacing.Height > d.Height {
				t.Fatalf("%v: node %d at %v is outside %v by %v", edges, i, a, d.Width, d.Height)
			}
			for j, b := range d.Nodes[:i] {
				if a.X == b.X && max(a.Y-b.Y, b.Y-a.Y) < spacing.Height {
					t.Fatalf("%v: nodes %d and %d overlap", edges, i, j)
				}
			}
		}
		for i, route := range d.Routes {
			if d.Nodes[edges[i].From].X >= d.Nodes[edges[i].To].X {
				t.Fatalf("%v: edge %d points left", edges, i)
			}
			for _, p := range route[1 : len(route)-1] {
				for j, node := range d.Nodes {
					if p.X == node.X && p.Y > node.Y && p.Y < node.Y+spacing.Height {
						t.Fatalf("%v: edge %d runs through node %d", edges, i, j)
					}
				}
			}
		}
	}
}

func TestATreeHasNoCrossings(t *testing.T) {
	edges := []Edge{{0, 1}, {0, 2}, {2, 3}, {1, 4}, {2, 5}, {1, 6}}
	d := Place(7, edges, spacing)
	for _, a := range d.Routes {
		for _, b := range d.Routes {
			if a[0].X == b[0].X && a[0].Y < b[0].Y && a[1].Y > b[1].Y {
				t.Fatalf("%v crosses %v", a, b)
			}
		}
	}
}
