// Package layered places a directed graph without loops in columns, from left
// to right, with few crossings and edges that pass between the nodes.
package layered

import (
	"cmp"
	"slices"
)

// Edge leads from one node to another, each by its index.
type Edge struct{ From, To int }

// Point is a place in a drawing.
type Point struct{ X, Y float64 }

// Spacing gives the size of every node and the gaps between them.
type Spacing struct{ Width, Height, ColumnGap, RowGap float64 }

// Drawing is a placed graph.
type Drawing struct {
	Nodes         []Point   // the top left corner of each
	Routes        [][]Point // for each edge, pairs of points: each pair spans a gap between columns
	Width, Height float64
}

// slot is a node, or the place where an edge passes through a column.
type slot struct {
	column        int
	y, height     float64 // y is its middle
	before, after []*slot
}

const sweeps = 8

// Place draws n nodes. Parts that no edge joins stand below each other, in the
// order of their first nodes.
func Place(n int, edges []Edge, s Spacing) Drawing {
	nodes := make([]*slot, n)
	for i, column := range columnsOf(n, edges) {
		nodes[i] = &slot{column: column, height: s.Height + s.RowGap}
	}
	chains := make([][]*slot, len(edges))
	for i, e := range edges {
		chains[i] = join(nodes[e.From], nodes[e.To], s.RowGap)
	}

	d := Drawing{Nodes: make([]Point, n), Routes: make([][]Point, len(edges))}
	seen, top := map[*slot]bool{}, 0.0
	for _, node := range nodes {
		if !seen[node] {
			columns := gather(node, seen)
			order(columns)
			top = align(columns, top) + s.RowGap
		}
	}
	left := func(at *slot) float64 { return float64(at.column) * (s.Width + s.ColumnGap) }
	for i, node := range nodes {
		d.Nodes[i] = Point{left(node), node.y - s.Height/2}
		d.Width, d.Height = max(d.Width, left(node)+s.Width), top-s.RowGap
	}
	for i, chain := range chains {
		for j, to := range chain[1:] {
			d.Routes[i] = append(d.Routes[i], Point{left(chain[j]) + s.Width, chain[j].y}, Point{left(to), to.y})
		}
	}
	return d
}

// columnsOf puts each node after all that lead to it, then moves it as close to
// those that it leads to as it can get.
func columnsOf(n int, edges []Edge) []int {
	columns := make([]int, n)
	for range n {
		for _, e := range edges {
			columns[e.To] = max(columns[e.To], columns[e.From]+1)
		}
	}
	in, out := make([]int, n), make([][]int, n)
	for _, e := range edges {
		in[e.To], out[e.From] = in[e.To]+1, append(out[e.From], e.To)
	}
	for range sweeps {
		for node, next := range out {
			if len(next) > in[node] {
				columns[node] = columns[slices.MinFunc(next, func(a, b int) int { return columns[a] - columns[b] })] - 1
			}
		}
	}
	return columns
}

// join links two nodes through a slot in each column between them.
func join(from, to *slot, height float64) []*slot {
	chain := []*slot{from}
	for column := from.column + 1; column < to.column; column++ {
		chain = append(chain, &slot{column: column, height: height})
	}
	chain = append(chain, to)
	for i, next := range chain[1:] {
		chain[i].after, next.before = append(chain[i].after, next), append(next.before, chain[i])
	}
	return chain
}

// gather lists by column all that is joined to start.
func gather(start *slot, seen map[*slot]bool) (columns [][]*slot) {
	var visit func(*slot)
	visit = func(at *slot) {
		if seen[at] {
			return
		}
		seen[at] = true
		for len(columns) <= at.column {
			columns = append(columns, nil)
		}
		columns[at.column] = append(columns[at.column], at)
		for _, next := range slices.Concat(at.after, at.before) {
			visit(next)
		}
	}
	visit(start)
	return columns
}

// sweep visits the columns forwards and backwards by turns, with each slot's
// neighbours in the column that came before.
func sweep(columns [][]*slot, visit func(column []*slot, neighbours func(*slot) []*slot)) {
	for range sweeps {
		for _, column := range slices.Backward(columns) {
			visit(column, func(s *slot) []*slot { return s.after })
		}
		for _, column := range columns {
			visit(column, func(s *slot) []*slot { return s.before })
		}
	}
}

// pull is where its neighbours would have a slot be.
func (s *slot) pull(neighbours []*slot) (y float64) {
	if len(neighbours) == 0 {
		return s.y
	}
	for _, n := range neighbours {
		y += n.y
	}
	return y / float64(len(neighbours))
}

// order sorts each column by the middle of its neighbours, which undoes crossings.
func order(columns [][]*slot) {
	number := func(column []*slot) {
		for i, s := range column {
			s.y = float64(i) - float64(len(column)-1)/2
		}
	}
	for _, column := range columns {
		number(column)
	}
	sweep(columns, func(column []*slot, neighbours func(*slot) []*slot) {
		slices.SortStableFunc(column, func(a, b *slot) int { return cmp.Compare(a.pull(neighbours(a)), b.pull(neighbours(b))) })
		number(column)
	})
}

// align straightens the edges, moves the part down to top and returns its bottom.
func align(columns [][]*slot, top float64) (bottom float64) {
	sweep(columns, settle)
	all := slices.Concat(columns...)
	highest := slices.MinFunc(all, func(a, b *slot) int { return cmp.Compare(a.y-a.height/2, b.y-b.height/2) })
	shift := top - (highest.y - highest.height/2)
	for _, s := range all {
		s.y += shift
		bottom = max(bottom, s.y+s.height/2)
	}
	return bottom
}

// settle moves a column's slots as near to their pull as their order allows:
// those that would overlap become a block, which goes to the mean of their wishes.
func settle(column []*slot, neighbours func(*slot) []*slot) {
	type block struct{ sum, count float64 }
	var blocks []block
	offsets, stacked := make([]float64, len(column)), 0.0
	for i, s := range column {
		offsets[i], stacked = stacked+s.height/2, stacked+s.height
		b := block{s.pull(neighbours(s)) - offsets[i], 1}
		for last := len(blocks) - 1; last >= 0 && blocks[last].sum/blocks[last].count > b.sum/b.count; last-- {
			b, blocks = block{b.sum + blocks[last].sum, b.count + blocks[last].count}, blocks[:last]
		}
		blocks = append(blocks, b)
	}
	i := 0
	for _, b := range blocks {
		for range int(b.count) {
			column[i].y = b.sum/b.count + offsets[i]
			i++
		}
	}
}
