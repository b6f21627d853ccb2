package tune

import (
	"math"
	"math/rand/v2"
)

// landscape is a made-up space whose true times are known. A time of 0 is a candidate that does not fit.
type landscape struct {
	extents []int
	seconds []float64
	best    float64
}

func newLandscape(extents []int, timeAt func(place []int) float64) landscape {
	grid := NewSearch(extents, 0)
	l := landscape{extents: extents, seconds: make([]float64, grid.Left()), best: math.Inf(1)}
	for n := range l.seconds {
		if l.seconds[n] = timeAt(grid.placeOf(n)); l.seconds[n] > 0 {
			l.best = min(l.best, l.seconds[n])
		}
	}
	return l
}

// ruggedLandscape has a valley along each axis, a random table for some pairs of axes, holes, and a roughness of each
// candidate's own, which nothing can learn.
func ruggedLandscape(random *rand.Rand) landscape {
	extents := []int{5, 5, 4, 4, 3, 2}
	var centres []float64
	for _, extent := range extents {
		centres = append(centres, random.Float64()*float64(extent-1))
	}
	tables := make([][5][5]float64, len(extents))
	for n := range tables {
		for cell := range 25 {
			tables[n][cell/5][cell%5] = 0.1 * random.NormFloat64()
		}
	}
	return newLandscape(extents, func(place []int) float64 {
		if place[0]+place[1]+place[2] > 9 || random.IntN(20) == 0 {
			return 0
		}
		logarithm := 0.03 * random.NormFloat64()
		for axis, value := range place {
			logarithm += 0.15*math.Abs(float64(value)-centres[axis]) + tables[axis][value][place[(axis+2)%len(place)]]
		}
		return 1e-4 * math.Exp(logarithm)
	})
}

// tiledLandscape models a tiled matrix product, with the cliffs of registers, occupancy and the last wave of blocks.
func tiledLandscape(random *rand.Rand) landscape {
	units, n := float64(60+random.IntN(80)), float64(int(1024)<<random.IntN(2))
	return newLandscape([]int{5, 5, 4, 4, 4, 2}, func(place []int) float64 {
		value := func(axis, least int) float64 { return float64(least << place[axis]) }
		bm, bn, bk, tm, tn, padded := value(0, 16), value(1, 16), value(2, 8), value(3, 2), value(4, 2), float64(place[5])
		threads, registers, shared := bm/tm*bn/tn, 24+tm*tn+tm+tn, 4*bk*(bm+bn+padded)
		resident := math.Floor(min(65536/(max(threads, 32)*min(registers, 255)), 100<<10/shared, 2048/threads, 16))
		if threads > 1024 || shared > 48<<10 || resident < 1 {
			return 0
		}
		blocks := math.Ceil(n / bm * n / bn / units) // on the busiest unit
		work := blocks * bm * bn * (1 + 3*(tm+tn)/(tm*tn) + 20*(bm+bn)/(bm*bn) + 2/bk + (1-padded)*bk/100 + padded*0.1)
		busy := min(threads/32, 1) * min(1, math.Sqrt(min(resident, blocks)*max(threads, 32)/512))
		return 1e-8 * work / busy * max(registers/255, 1) * math.Exp(0.04*random.NormFloat64())
	})
}
