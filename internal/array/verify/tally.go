package verify

import (
	"cmp"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/result"
)

// mostListed is how many mismatches a report lists.
const mostListed = 10

// tally adds up verdicts. Merging tallies in any order gives the same, so results do not depend on the cores.
type tally struct {
	shape    dtype.Shape
	checked  int64
	verdicts [verdictCount]int64 // of the mismatches

	worst           errorSizes
	worstMissed     errorSizes // among those outside the tolerance
	worstMissedULPs float64    // with a fraction, under `round: false`
	closest         closest
	norms           norms
	integerMissed   bool
	evidence        Evidence
	inLowerLanes    bool // some mismatch has an index below 32, modulo 64

	lowest                   []result.Mismatch
	lastMismatch, lastPassed int64
	stride                   int64 // the greatest number that divides every distance between mismatches
	chart                    *chart
}

func newTally(shape dtype.Shape) *tally {
	return &tally{shape: shape, lastMismatch: -1, lastPassed: -1}
}

func (t *tally) mismatches() int64 {
	return t.verdicts[missed] + t.verdicts[wrong] + t.verdicts[unwritten]
}

// add takes in a block that follows those already added, and has count wanted elements.
func (t *tally) add(b *block, count int, describe func(k int) result.Mismatch) {
	t.checked += int64(count)
	for k := b.n - 1; k >= 0; k-- {
		if b.verdicts[k] == passed && b.wants(k) {
			t.lastPassed = b.first + int64(k)
			break
		}
	}
	if !b.marked {
		return
	}
	if t.chart == nil {
		t.chart = newChart(t.shape)
	}
	for k, v := range b.verdicts[:b.n] {
		if v == passed {
			continue
		}
		index := b.first + int64(k)
		t.verdicts[v]++
		if t.stride != 1 && t.lastMismatch >= 0 {
			t.stride = gcd(t.stride, index-t.lastMismatch)
		}
		t.lastMismatch, t.inLowerLanes = index, t.inLowerLanes || index%64 < 32
		t.chart.add(index, b.distances[k])
		if len(t.lowest) < mostListed {
			t.lowest = append(t.lowest, describe(k))
		}
	}
}

func (t *tally) merge(other *tally) {
	t.checked += other.checked
	t.lastPassed = max(t.lastPassed, other.lastPassed)
	t.worst.include(other.worst.absolute, other.worst.relative, other.worst.ulps)
	t.evidence.include(other.evidence)
	t.norms.merge(&other.norms)
	if own := t.closest; other.closest.share > own.share || other.closest.share == own.share && other.closest.index < own.index {
		t.closest = other.closest
	}
	t.inLowerLanes = t.inLowerLanes || other.inLowerLanes
	if other.chart == nil {
		return
	}
	for v, count := range other.verdicts {
		t.verdicts[v] += count
	}
	t.worstMissed.include(other.worstMissed.absolute, other.worstMissed.relative, other.worstMissed.ulps)
	t.worstMissedULPs = max(t.worstMissedULPs, other.worstMissedULPs)
	t.integerMissed = t.integerMissed || other.integerMissed
	t.stride = gcd(t.stride, other.stride)
	if t.chart == nil {
		t.chart = other.chart
	} else {
		t.chart.merge(other.chart)
		t.stride = gcd(t.stride, max(t.lastMismatch-other.lastMismatch, other.lastMismatch-t.lastMismatch))
	}
	t.lastMismatch = max(t.lastMismatch, other.lastMismatch)
	t.lowest = append(t.lowest, other.lowest...)
	slices.SortFunc(t.lowest, func(a, b result.Mismatch) int { return cmp.Compare(a.Index, b.Index) })
	t.lowest = t.lowest[:min(len(t.lowest), mostListed)]
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
