package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func admitAll(int) bool { return true }

// explore returns the best true time among the first tries, which it measures with 2% of noise.
func explore(l landscape, random *rand.Rand, tries int, propose func(*Search, int, func(int) bool) []int) float64 {
	s, best := NewSearch(l.extents, random.Uint64()), math.Inf(1)
	for tried := 0; tried < tries; {
		for _, candidate := range propose(s, min(16, tries-tried), admitAll) {
			s.Observe(candidate, l.seconds[candidate]*math.Exp(0.02*random.NormFloat64()))
			best = min(best, cmp.Or(l.seconds[candidate], best))
			tried++
		}
	}
	return best
}

func TestATenthOfARuggedSpaceIsEnough(t *testing.T) {
	const landscapes = 20
	for name, makeLandscape := range map[string]func(*rand.Rand) landscape{"rugged": ruggedLandscape, "tiled": tiledLandscape} {
		learning, blind := 0, 0
		for seed := range uint64(landscapes) {
			random := rand.New(rand.NewPCG(seed, 1))
			l := makeLandscape(random)
			if explore(l, random, 200, (*Search).Propose) <= 1.05*l.best {
				learning++
			}
			if explore(l, random, 200, (*Search).Draw) <= 1.05*l.best {
				blind++
			}
		}
		t.Logf("%s: within 5%% in %d of %d, and at random in %d", name, learning, landscapes, blind)
		if learning < landscapes*85/100 || blind > landscapes*6/10 {
			t.Errorf("%s: the search should nearly always come within 5%%, and chance should not", name)
		}
	}
}

func TestAMillionCandidatesAreSearchedWithAFewHundred(t *testing.T) {
	s, goal, best := NewSearch([]int{10, 10, 10, 10, 10, 10}, 1), []int{2, 9, 5, 0, 7, 4}, math.Inf(1)
	for range 20 {
		for _, candidate := range s.Propose(16, admitAll) {
			seconds := 1.0
			for axis, value := range s.placeOf(candidate) {
				seconds += 0.1 * math.Abs(float64(value-goal[axis]))
			}
			s.Observe(candidate, seconds)
			best = min(best, seconds)
		}
	}
	if best != 1 {
		t.Errorf("the best time found is %g, want 1", best)
	}
}

func TestEveryCandidateIsOfferedExactlyOnce(t *testing.T) {
	for _, extents := range [][]int{{1}, {70}, {1, 9, 1, 8}} {
		for name, seconds := range map[string]func(int) float64{
			"varied": func(n int) float64 { return float64(n % 5) }, "flat": func(int) float64 { return 1 }, "none fits": func(int) float64 { return 0 },
		} {
			s := NewSearch(extents, 3)
			offers := make([]int, s.Left())
			for s.Left() > 0 {
				for _, candidate := range s.Propose(7, func(candidate int) bool { offers[candidate]++; return candidate%3 != 1 }) {
					if candidate%3 == 1 {
						t.Errorf("%v, %s: %d was refused, and is proposed", extents, name, candidate)
					}
					s.Observe(candidate, seconds(candidate))
				}
			}
			if slices.Min(offers) != 1 || slices.Max(offers) != 1 {
				t.Errorf("%v, %s: the offers are %v", extents, name, offers)
			}
		}
	}
}

func TestASparseSpaceReturnsToItsCaller(t *testing.T) {
	s := NewSearch([]int{100, 100}, 0)
	if batch := s.Propose(16, func(int) bool { return false }); batch != nil || s.Left() != 10_000-mostRefusals {
		t.Errorf("proposed %v, with %d left", batch, s.Left())
	}
}

// play runs a race, and returns the finalist that is left with the shortest times, and how often each was timed.
func play(r *Race, measure func(candidate int) float64) (winner int, turns map[int]int) {
	total, turns := map[int]float64{}, map[int]int{}
	for order := r.Next(); order != nil; order = r.Next() {
		times := map[int]float64{}
		for _, candidate := range order {
			times[candidate] = measure(candidate)
			total[candidate] += times[candidate]
			turns[candidate]++
		}
		r.Record(times)
	}
	return slices.MinFunc(r.Left(), func(a, b int) int { return cmp.Compare(total[a], total[b]) }), turns
}

func TestTheWinnerIsNearTheBestThroughNoiseAndDrift(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		truth, first := make([]float64, 100), map[int]float64{}
		for n := range truth {
			truth[n] = 1 + random.Float64()
			first[n] = truth[n] * math.Exp(0.03*random.NormFloat64())
		}
		clock := 1.0
		winner, _ := play(NewRace(first), func(candidate int) float64 {
			clock *= 1.002 // the device warms up, and slows down
			return truth[candidate] * clock * math.Exp(0.01*random.NormFloat64())
		})
		if behind := truth[winner]/slices.Min(truth) - 1; behind > 0.02 {
			t.Errorf("seed %d: the winner is %.1f%% slower than the best", seed, 100*behind)
		}
	}
}

func TestSlowerCandidatesGetFewerTurns(t *testing.T) {
	truth := map[int]float64{0: 3, 1: 1.3, 2: 1.003, 3: 1, 4: 1.03}
	winner, turns := play(NewRace(truth), func(candidate int) float64 { return truth[candidate] })
	if winner != 3 || turns[0] != 0 || turns[1] != 1 || turns[4] != 2 || turns[2] != fewestRounds {
		t.Errorf("%d won, and the turns are %v", winner, turns)
	}
}

func TestAFinalistThatGoesWrongIsWithdrawn(t *testing.T) {
	r, timed := NewRace(map[int]float64{0: 1, 1: 1.01}), 0
	r.Enter(2, 5)
	winner, turns := play(r, func(candidate int) float64 {
		if timed++; candidate == 0 && timed > 3 {
			return 0
		}
		return []float64{1, 1.01, 5}[candidate]
	})
	if winner != 1 || turns[2] != 1 {
		t.Errorf("%d won, and the turns are %v", winner, turns)
	}
}
