package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/result"
)

// baseline is what `gpujob compare` makes of an earlier report and this one. The page pairs and judges nothing itself.
// It is nil where there is no earlier report.
type baseline struct {
	bench.Comparison
	Started time.Time
	runs    map[bench.Identity][]*result.Job
}

func newBaseline(earlier, r *result.Report) *baseline {
	if earlier == nil {
		return nil
	}
	b := &baseline{bench.Compare(earlier, r, bench.DefaultThreshold), earlier.Started, map[bench.Identity][]*result.Job{}}
	for n := range earlier.Jobs {
		id := b.Identify(&earlier.Jobs[n])
		b.runs[id] = append(b.runs[id], &earlier.Jobs[n])
	}
	return b
}

// passNote says so if all of a job's earlier runs passed: those on its own device, if it had any there.
func (b *baseline) passNote(job *result.Job) string {
	if b == nil {
		return ""
	}
	runs := b.runs[b.Identify(job)]
	hadOwn := slices.ContainsFunc(runs, func(run *result.Job) bool { return run.Device.ID == job.Device.ID })
	for _, run := range runs {
		if run.Status != result.Passed && (!hadOwn || run.Device.ID == job.Device.ID) {
			return ""
		}
	}
	switch {
	case runs == nil:
		return ""
	case runs[0].Device.Name != job.Device.Name:
		return "passed in the baseline, on another model"
	}
	return "passed in the baseline"
}

func (b *baseline) change(job *result.Job, name string) *change {
	if b == nil {
		return nil
	}
	return &change{b.PairOf(job, name)}
}

// Changes lists this run's benchmarks that are not the same as before, nor new. The worst come first.
func (b *baseline) Changes() []*change {
	var changes []*change
	for _, pair := range b.Pairs {
		if pair.Base != nil && pair.Next != nil && pair.Verdict != bench.Same {
			changes = append(changes, &change{pair})
		}
	}
	slices.SortStableFunc(changes, func(a, b *change) int { return cmp.Compare(b.doublings(), a.doublings()) })
	return changes
}

// change is a benchmark beside its baseline.
type change struct{ *bench.Pair }

// doublings is how often the time has doubled: negative if it is shorter, and 0 if that is not known.
func (c *change) doublings() float64 {
	if !c.IsCompared() {
		return 0
	}
	if doublings := math.Log2(c.Next.Typical / c.Base.Typical); !math.IsNaN(doublings) {
		return doublings
	}
	return 0
}

// slowdown is above 0 for a regression only.
func (c *change) slowdown() float64 {
	if c == nil || c.Verdict != bench.Slower {
		return 0
	}
	return c.doublings()
}

// Bar starts from the middle of 100 pixels, which stand for half and twice the time.
func (c *change) Bar() (bar struct{ X, Width float64 }) {
	length := math.Round(50 * min(max(c.doublings(), -1), 1))
	bar.X, bar.Width = 50+min(length, 0), math.Abs(length)
	return bar
}
