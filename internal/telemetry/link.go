package telemetry

import "github.com/gpujob/gpujob/result"

const (
	widestLink = 32 // a device that does not answer reads as 63 lanes
	// A GPU is under load from this percentage on. An idle one slows its link to save power.
	leastLoad = 10
	// settledAfter readings under load, a link is no longer on its way up.
	settledAfter = 5
)

// linkOf is nil unless every part of the link is known.
func linkOf(link result.Link) *result.Link {
	if min(link.Width, link.MaxWidth, link.Generation, link.MaxGeneration) < 1 || max(link.Width, link.MaxWidth) > widestLink {
		return nil
	}
	return &link
}

func isFull(link *result.Link) bool {
	return link.Width >= link.MaxWidth && link.Generation >= link.MaxGeneration
}

func isSlower(a, b *result.Link) bool { return a.Width<<a.Generation < b.Width<<b.Generation }

// linkTally finds the link under load: the slowest that lasted, or in a job too short for that, the fastest.
type linkTally struct {
	fastest, slowestSettled *result.Link
	last                    result.Link
	lasted                  int
}

func (t *linkTally) add(r *Reading) {
	busy := r.Figures[Busy]
	underLoad := r.Occasion == Timing || busy != nil && *busy >= leastLoad
	if r.Link == nil || !underLoad && !isFull(r.Link) {
		t.lasted = 0
		return
	}
	if t.fastest == nil || isSlower(t.fastest, r.Link) {
		t.fastest = r.Link
	}
	if *r.Link != t.last {
		t.last, t.lasted = *r.Link, 0
	}
	if t.lasted++; t.lasted >= settledAfter && (t.slowestSettled == nil || isSlower(r.Link, t.slowestSettled)) {
		t.slowestSettled = r.Link
	}
}
