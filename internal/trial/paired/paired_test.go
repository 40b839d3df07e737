package paired_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rota/internal/trial/paired"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// Darwin's maize plants, for which Fisher counted 1,726 of 32,768 sign flips as extreme.
func TestFishersExample(t *testing.T) {
	e := paired.Differences([]float64{49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48})
	near(t, "the mean", e.Mean, 314.0/15, 1e-9)
	near(t, "p", e.P, 1726.0/32768, 0.006) // 15 pairs are sampled
	near(t, "the low end", e.Low, 0, 1)
	near(t, "the high end", e.High, 41, 1)
}

func TestSharesAgreeWithTheExactSignTest(t *testing.T) {
	e := paired.Shares([]float64{1, 1, 1, 1, 1, 1, 1, 1, -1, 0})
	near(t, "p", e.P, 2*10.0/512, 1e-12)
	near(t, "the mean", e.Mean, 0.7, 1e-12)

	same := paired.Shares(make([]float64, 10))
	if same.P != 1 || same.Low > -0.2 || same.High < 0.2 {
		t.Errorf("ten pairs that agree cannot rule out a difference, but gave %+v", same)
	}
}

func TestTheFewestPairsCanShowADifference(t *testing.T) {
	e := paired.Differences([]float64{1, 2, 3, 4, 5, 6}[:paired.MinPairs])
	if e.P >= paired.Alpha || 2*e.P < paired.Alpha || e.Low != 1 || e.High != 6 {
		t.Errorf("got %+v", e)
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials, shift = 2000, 3.0
	random := rand.New(rand.NewPCG(1, 2))
	var missed, missedShare, falseFindings float64
	for range trials {
		skewed, null, shares := make([]float64, 10), make([]float64, 10), make([]float64, 10)
		for i := range skewed {
			null[i] = random.ExpFloat64() - random.ExpFloat64()
			skewed[i] = null[i] + shift
			shares[i] = math.Floor(random.Float64()+0.8) - math.Floor(random.Float64()+0.5)
		}
		if e := paired.Differences(skewed); e.Low > shift || e.High < shift {
			missed++
		}
		if e := paired.Shares(shares); e.Low > 0.3 || e.High < 0.3 {
			missedShare++
		}
		if paired.Differences(null).P < paired.Alpha {
			falseFindings++
		}
	}
	near(t, "the share of intervals that miss", missed/trials, 0.05, 0.015)
	near(t, "the same for shares", missedShare/trials, 0.04, 0.025)
	near(t, "the share of false findings", falseFindings/trials, 0.05, 0.015)
}

func TestHolm(t *testing.T) {
	p := []float64{0.04, 0.01, 0.5, 0.03}
	paired.Holm([]*float64{&p[0], &p[1], &p[2], &p[3]})
	for i, want := range []float64{0.09, 0.04, 0.5, 0.09} {
		near(t, "an adjusted p", p[i], want, 1e-12)
	}
}
