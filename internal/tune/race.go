package tune

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	mostFinalists = 10
	withinReach   = 1.5 // times the fastest, of a finalist's first timing
	fewestRounds  = 3   // for finalists that are close
	mostRounds    = 8

	firstDoubted = 0.05 // how far off a first timing may be, however well it agrees with the others
)

// CloseEnough is a difference in time, as a fraction, that is not worth further rounds.
const CloseEnough = 0.01

// Race times the finalists in turn, round after round, until it is known which are the fastest. They are compared only
// within a round, so that a machine that drifts favours none.
type Race struct {
	first  round
	left   []int
	rounds []round
}

// round has the logarithm of each finalist's time.
type round map[int]float64

func newRound(finalists []int, seconds map[int]float64) round {
	r := round{}
	for _, candidate := range finalists {
		r[candidate] = math.Log(seconds[candidate])
	}
	return r
}

// NewRace chooses the finalists from each candidate's first timing, in seconds above 0. There is at least one.
func NewRace(first map[int]float64) *Race {
	left := slices.SortedFunc(maps.Keys(first), func(a, b int) int { return cmp.Or(cmp.Compare(first[a], first[b]), cmp.Compare(a, b)) })
	reach := withinReach * first[left[0]]
	left = slices.DeleteFunc(left[:min(len(left), mostFinalists)], func(candidate int) bool { return first[candidate] > reach })
	return &Race{first: newRound(left, first), left: left}
}

// Enter adds a finalist before the first round, however slow it seems.
func (r *Race) Enter(candidate int, seconds float64) {
	r.left, r.first[candidate] = append(r.left, candidate), math.Log(seconds)
}

// Left lists the finalists that have not been beaten or withdrawn.
func (r *Race) Left() []int { return slices.Clone(r.left) }

// Next lists the finalists to time, in order, or none if the race is over. Every other round is played backwards.
func (r *Race) Next() []int {
	count := len(r.rounds)
	if count > 0 && len(r.left) < 2 || count >= mostRounds || count >= fewestRounds && 2*standardError(r.rounds, r.left) < CloseEnough {
		return nil
	}
	order := r.Left()
	if count%2 == 1 {
		slices.Reverse(order)
	}
	return order
}

// Record takes a round's times. A finalist that has none is withdrawn.
func (r *Race) Record(seconds map[int]float64) {
	r.left = slices.DeleteFunc(r.left, func(candidate int) bool { return seconds[candidate] <= 0 })
	r.rounds = append(r.rounds, newRound(r.left, seconds))
	if len(r.left) < 2 {
		return
	}
	rounds, least := r.rounds, CloseEnough/2
	if len(rounds) == 1 { // which alone tells nothing of the noise
		rounds, least = []round{r.first, rounds[0]}, firstDoubted
	}
	freedom := float64((len(rounds) - 1) * (len(r.left) - 1)) // the less of it, the less sure the standard error
	margin := max((3+6/freedom)*standardError(rounds, r.left), least)
	leader := slices.MinFunc(r.left, func(a, b int) int { return cmp.Compare(mean(rounds, a), mean(rounds, b)) })
	r.left = slices.DeleteFunc(r.left, func(candidate int) bool { return mean(rounds, candidate)-mean(rounds, leader) > margin })
}

func mean(rounds []round, candidate int) (mean float64) {
	for _, r := range rounds {
		mean += r[candidate] / float64(len(rounds))
	}
	return mean
}

// standardError is that of the difference between two finalists' means, from what neither the finalist nor the round explains.
func standardError(rounds []round, finalists []int) float64 {
	columns, rows, squares := float64(len(rounds)), float64(len(finalists)), 0.0
	for _, r := range rounds {
		drift := 0.0
		for _, candidate := range finalists {
			drift += (r[candidate] - mean(rounds, candidate)) / rows
		}
		for _, candidate := range finalists {
			noise := r[candidate] - mean(rounds, candidate) - drift
			squares += noise * noise
		}
	}
	return math.Sqrt(2 * squares / ((columns - 1) * (rows - 1)) / columns)
}
