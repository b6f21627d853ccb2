package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	treesInForest = 32
	cutsTried     = 4    // for each branch
	mostLearnt    = 1000 // observations; beyond that, the fastest and a sample of the others
)

// forest guesses a candidate's speed, with extremely randomised trees (Geurts, Ernst and Wehenkel, 2006). Trees suit kernels,
// whose speed has cliffs, and whose params need have no order. Where the trees disagree, the guess is unsure.
type forest []*tree

// tree is a leaf with a speed, or a cut with a tree on each side.
type tree struct {
	cut
	inside, outside *tree
	speed           float64
}

// cut holds the places whose value along an axis lies in a range.
type cut struct{ axis, from, to int }

func (c cut) holds(place []int) bool { return place[c.axis] >= c.from && place[c.axis] <= c.to }

// growForest takes observations of distinct candidates, the fastest first.
func growForest(observed []observation, random *rand.Rand) forest {
	observed = slices.Clone(observed)
	if len(observed) > mostLearnt {
		rest := observed[mostLearnt/2:]
		random.Shuffle(len(rest), func(a, b int) { rest[a], rest[b] = rest[b], rest[a] })
		observed = observed[:mostLearnt]
	}
	f := make(forest, treesInForest)
	for n := range f {
		f[n] = grow(observed, random)
	}
	return f
}

// grow reorders the observations.
func grow(observed []observation, random *rand.Rand) *tree {
	if !slices.ContainsFunc(observed, func(o observation) bool { return o.speed != observed[0].speed }) {
		return &tree{speed: observed[0].speed}
	}
	t, most := &tree{}, -1.0
	for range cutsTried {
		c := randomCut(observed, random)
		if gain := c.gain(observed); gain > most {
			t.cut, most = c, gain
		}
	}
	inside := 0
	for n, o := range observed {
		if t.holds(o.place) {
			observed[n], observed[inside] = observed[inside], o
			inside++
		}
	}
	t.inside, t.outside = grow(observed[:inside], random), grow(observed[inside:], random)
	return t
}

// randomCut parts some two of the observations: mostly by the order of an axis's values, and sometimes by one value alone.
func randomCut(observed []observation, random *rand.Rand) cut {
	for {
		axis := random.IntN(len(observed[0].place))
		a, b := observed[random.IntN(len(observed))].place[axis], observed[random.IntN(len(observed))].place[axis]
		switch {
		case a == b:
		case random.IntN(4) == 0:
			return cut{axis, a, a}
		default:
			return cut{axis, 0, min(a, b) + random.IntN(max(a, b)-min(a, b))}
		}
	}
}

// gain is by how much the cut lowers the sum of squared errors.
func (c cut) gain(observed []observation) float64 {
	var sums, counts [2]float64
	for _, o := range observed {
		side := 0
		if c.holds(o.place) {
			side = 1
		}
		sums[side] += o.speed
		counts[side]++
	}
	difference := sums[0]/counts[0] - sums[1]/counts[1]
	return difference * difference * counts[0] * counts[1] / float64(len(observed))
}

func (t *tree) guess(place []int) float64 {
	for t.inside != nil {
		if t.holds(place) {
			t = t.inside
		} else {
			t = t.outside
		}
	}
	return t.speed
}

type guess struct {
	candidate    int
	speed, doubt float64 // the trees' mean and standard deviation
}

type guesses []guess

func (f forest) judge(candidates []int, placeOf func(int) []int) guesses {
	all := make(guesses, len(candidates))
	for n, candidate := range candidates {
		place, mean, square := placeOf(candidate), 0.0, 0.0
		for _, t := range f {
			speed := t.guess(place)
			mean, square = mean+speed/treesInForest, square+speed*speed/treesInForest
		}
		all[n] = guess{candidate, mean, math.Sqrt(max(square-mean*mean, 0))}
	}
	return all
}

// ranked orders the candidates by their speed with the benefit of the doubt, which counts so many times.
func (g guesses) ranked(optimism float64) []int {
	g = slices.Clone(g)
	slices.SortFunc(g, func(a, b guess) int { return cmp.Compare(b.speed+optimism*b.doubt, a.speed+optimism*a.doubt) })
	candidates := make([]int, len(g))
	for n := range g {
		candidates[n] = g[n].candidate
	}
	return candidates
}
