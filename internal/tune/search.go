// Package tune decides which candidates to time, and how often. A [Search] proposes them from what it has been told, and a
// [Race] finds the fastest among the best. It knows no job, device or clock.
package tune

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

const (
	firstAtRandom = 16   // before there is anything to learn from
	leaders       = 6    // the fastest candidates so far, whose neighbours are always considered
	strangers     = 1000 // candidates from anywhere that are considered for a batch
	mostRefusals  = 2000 // in one call of Propose, so that a sparse space does not keep its caller waiting
)

// Search goes through a grid, the most promising candidates first. A candidate is a number: its place in the grid, with the
// last axis changing fastest. None is proposed twice, and in the end all are.
type Search struct {
	extents  []int
	random   *rand.Rand
	seen     []bool
	unseen   int
	shuffled []int // the candidates that are yet to be drawn at random
	observed []observation
}

type observation struct {
	candidate int
	place     []int
	speed     float64 // 0 if it has no time
}

// NewSearch takes the number of values along each axis.
func NewSearch(extents []int, seed uint64) *Search {
	size := 1
	for _, extent := range extents {
		size *= extent
	}
	random := rand.New(rand.NewPCG(seed, 0))
	return &Search{extents: extents, random: random, seen: make([]bool, size), unseen: size, shuffled: random.Perm(size)}
}

// Left is the number of candidates that have been neither proposed nor refused.
func (s *Search) Left() int { return s.unseen }

// Observe learns a candidate's time. One that has none, being wrong or too large, is given as 0.
func (s *Search) Observe(candidate int, seconds float64) {
	o := observation{candidate: candidate, place: s.placeOf(candidate)}
	if seconds > 0 {
		o.speed = 1 / seconds // so that the differences among the slow ones count for little
	}
	s.observed = append(s.observed, o)
}

// Draw returns up to count candidates at random. admit may refuse one, which is then never offered again. If it refuses many,
// there may be fewer than count, or none, while some are Left.
func (s *Search) Draw(count int, admit func(candidate int) bool) []int {
	return s.fill(count, admit, func(int) int { return s.anyUnseen() })
}

// Propose is Draw for the candidates that may well be the fastest.
func (s *Search) Propose(count int, admit func(candidate int) bool) []int {
	slices.SortStableFunc(s.observed, func(a, b observation) int { return cmp.Compare(b.speed, a.speed) })
	if len(s.observed) < firstAtRandom || s.observed[0].speed == 0 {
		return s.Draw(count, admit)
	}
	model := growForest(s.observed, s.random)
	near := s.neighbours()
	all := model.judge(slices.Concat(near, s.offspring(), s.sample()), s.placeOf)
	// The rankings take turns: some trust the model, and others look where it is unsure.
	rankings := [][]int{all[:len(near)].ranked(1), all.ranked(0.5), all.ranked(2), all.ranked(5)}
	return s.fill(count, admit, func(slot int) int {
		ranking := &rankings[slot%len(rankings)]
		for ; len(*ranking) > 0; *ranking = (*ranking)[1:] {
			if next := (*ranking)[0]; !s.seen[next] {
				return next
			}
		}
		return s.anyUnseen()
	})
}

func (s *Search) fill(count int, admit func(int) bool, next func(slot int) int) (batch []int) {
	for refusals := 0; len(batch) < count && s.unseen > 0 && refusals < mostRefusals; {
		candidate := next(len(s.observed) + len(batch))
		s.seen[candidate] = true
		s.unseen--
		if admit(candidate) {
			batch = append(batch, candidate)
		} else {
			refusals++
		}
	}
	return batch
}

func (s *Search) anyUnseen() int {
	for s.seen[s.shuffled[0]] {
		s.shuffled = s.shuffled[1:]
	}
	return s.shuffled[0]
}

func (s *Search) placeOf(candidate int) []int {
	place := make([]int, len(s.extents))
	for axis, extent := range slices.Backward(s.extents) {
		place[axis], candidate = candidate%extent, candidate/extent
	}
	return place
}

func (s *Search) at(place []int) (candidate int) {
	for axis, extent := range s.extents {
		candidate = candidate*extent + place[axis]
	}
	return candidate
}

func (s *Search) onlyUnseen(candidates []int) []int {
	slices.Sort(candidates)
	return slices.DeleteFunc(slices.Compact(candidates), func(candidate int) bool { return s.seen[candidate] })
}

// neighbours lists those that differ from a leader along one axis.
func (s *Search) neighbours() (found []int) {
	const reach = 16 // along a long axis
	for _, leader := range s.observed[:leaders] {
		for axis, extent := range s.extents {
			place := slices.Clone(leader.place)
			for value := max(leader.place[axis]-reach, 0); value < min(leader.place[axis]+reach+1, extent); value++ {
				place[axis] = value
				found = append(found, s.at(place))
			}
		}
	}
	return s.onlyUnseen(found)
}

// offspring mixes pairs of fast candidates, and changes an axis. Params that work only together change together this way.
func (s *Search) offspring() []int {
	found, place := make([]int, strangers), make([]int, len(s.extents))
	for n := range found {
		parents := [2]observation{s.observed[s.random.IntN(leaders)], s.observed[s.random.IntN(firstAtRandom)]}
		for axis := range place {
			place[axis] = parents[s.random.IntN(2)].place[axis]
		}
		axis := s.random.IntN(len(place))
		place[axis] = s.random.IntN(s.extents[axis])
		found[n] = s.at(place)
	}
	return s.onlyUnseen(found)
}

func (s *Search) sample() []int {
	found := make([]int, strangers)
	for n := range found {
		found[n] = s.random.IntN(len(s.seen))
	}
	return s.onlyUnseen(found)
}
