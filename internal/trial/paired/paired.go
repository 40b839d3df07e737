// Package paired estimates a mean difference from matched pairs.
package paired

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// Alpha is the chance of a false finding that is accepted.
	Alpha = 0.05
	// MinPairs is the fewest pairs whose all pointing one way is rarer than Alpha.
	MinPairs = 6

	exactUpTo = 14       // pairs; beyond it, subsets are sampled
	z         = 1.959964 // the normal quantile for Alpha
)

// Estimate is a mean difference with its 95% interval, and the two-sided chance
// of one as large if the arms were the same.
type Estimate struct{ Mean, Low, High, P float64 }

// Differences uses the sign-flip test, which is exact because the order of the
// arms was random. The interval holds each shift that the test does not reject,
// and its ends are among the means of the subsets (Hartigan, 1969).
// It needs MinPairs differences.
func Differences(differences []float64) Estimate {
	means := subsetMeans(differences)
	slices.Sort(means)
	// A sum that should be 0 can miss it by rounding.
	tie := 1e-9 * max(-slices.Min(differences), slices.Max(differences))
	below, above := 1, 1 // the empty subset is on both sides
	for _, mean := range means {
		if mean <= tie {
			below++
		}
		if mean >= -tie {
			above++
		}
	}
	subsets := float64(len(means) + 1)
	k := int(subsets * Alpha / 2)
	return Estimate{Mean(differences), means[k-1], means[len(means)-k], min(1, 2*float64(min(below, above))/subsets)}
}

// Shares is Differences for shares from 0 to 1. Its interval is Bonett and
// Price's, which keeps some width when every pair agrees.
func Shares(differences []float64) Estimate {
	e := Differences(differences)
	n, up, down := float64(len(differences)+2), 1.0, 1.0
	for _, d := range differences {
		up, down = up+max(d, 0), down+max(-d, 0)
	}
	centre := (up - down) / n
	margin := z * math.Sqrt(((up+down)/n-centre*centre)/n)
	e.Low, e.High = max(centre-margin, -1), min(centre+margin, 1)
	return e
}

func subsetMeans(values []float64) []float64 {
	means := make([]float64, 0, 1<<min(len(values), exactUpTo)-1)
	random := rand.New(rand.NewPCG(1, uint64(len(values))))
	for subset := uint(1); len(means) < cap(means); subset++ {
		sum, size := 0.0, 0
		for i, v := range values {
			if len(values) <= exactUpTo && subset>>i&1 == 1 || len(values) > exactUpTo && random.IntN(2) == 1 {
				sum, size = sum+v, size+1
			}
		}
		if size > 0 {
			means = append(means, sum/float64(size))
		}
	}
	return means
}

// Mean is the mean of at least one value.
func Mean(values []float64) (mean float64) {
	for _, v := range values {
		mean += v
	}
	return mean / float64(len(values))
}

// Holm raises p-values so that the chance of any false finding among them stays within Alpha.
func Holm(p []*float64) {
	p = slices.SortedFunc(slices.Values(p), func(a, b *float64) int { return cmp.Compare(*a, *b) })
	floor := 0.0
	for i, value := range p {
		floor = max(floor, min(1, *value*float64(len(p)-i)))
		*value = floor
	}
}
