package verify

import (
	"fmt"
	"math"
	"math/big"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/result"
)

// norms has the sums of squares that `norm` compares, over the places where both sides are finite. The sums of blocks are added
// exactly, so that their order does not matter.
type norms struct {
	errors, expected big.Float
	count            int64
}

// exactSum is enough bits for any sum of squares of f64 values.
const exactSum = 4400

func (n *norms) add(b *block, named []bool) {
	counts := func(k int) bool {
		return (named == nil || named[k]) && isFinite(b.actualFloats[k]) && isFinite(b.expectedFloats[k])
	}
	var halfErrors, sizes [contents.Block]float64
	for k := range b.n {
		if counts(k) {
			halfErrors[k], sizes[k] = b.actualFloats[k]/2-b.expectedFloats[k]/2, b.expectedFloats[k]
			n.count++
		}
	}
	addSquares(&n.errors, halfErrors[:b.n], 1)
	addSquares(&n.expected, sizes[:b.n], 0)
}

// addSquares scales the values by their largest, as their squares could overflow or vanish. Each is first multiplied by 2^shift.
func addSquares(sum *big.Float, values []float64, shift int) {
	largest := 0.0
	for _, value := range values {
		largest = max(largest, math.Abs(value))
	}
	_, exponent := math.Frexp(largest)
	exponent = max(exponent, -1000)
	squares, scale := 0.0, math.Ldexp(1, -exponent)
	for _, value := range values {
		scaled := value * scale
		squares += float64(scaled * scaled)
	}
	part := big.NewFloat(squares)
	sum.SetPrec(exactSum).Add(sum, part.SetMantExp(part, 2*(exponent+shift)))
}

func (n *norms) merge(other *norms) {
	if other.count > 0 {
		n.errors.SetPrec(exactSum).Add(&n.errors, &other.errors)
		n.expected.SetPrec(exactSum).Add(&n.expected, &other.expected)
		n.count += other.count
	}
}

func rootOfQuotient(above, below *big.Float) float64 {
	switch {
	case above.Sign() == 0:
		return 0
	case below.Sign() == 0:
		return math.MaxFloat64
	}
	quotient := new(big.Float).SetPrec(128).Quo(above, below)
	root, _ := quotient.Sqrt(quotient).Float64()
	return min(max(root, math.SmallestNonzeroFloat64), math.MaxFloat64)
}

func (n *norms) relativeError() float64 { return rootOfQuotient(&n.errors, &n.expected) }

// failByNorm reports on an array whose elements pass one by one. Those that it lists are off by more than the norm would allow each
// if all were off alike.
func (r *run) failByNorm(t *trial, sum *tally, check result.Check) (result.Check, error) {
	check.Status = result.Failed
	check.Summary = fmt.Sprintf("the error's norm is %.3g times that of %s, and `norm` allows %s%s",
		check.NormError, r.expectedText(), dtype.Float(r.settings.norm), r.manner(t))
	if sum.norms.expected.Sign() == 0 {
		check.Summary = fmt.Sprintf("%s is all zeros, so `norm` allows no error", r.expectedText())
	}
	each, alike := *t, *t.comparison
	alike.tolerance, alike.normed, alike.measures, alike.weighs = tolerance{}, false, true, false
	alike.tolerance.setAtol(dtype.Float(r.settings.norm * rootOfQuotient(&sum.norms.expected, big.NewFloat(float64(sum.norms.count)))))
	each.comparison, each.atol = &alike, nil
	listed, err := each.run()
	if err != nil || listed.mismatches() == 0 {
		return check, err
	}
	r.missedNorm = check.NormError
	r.describeMismatches(&each, listed, &check)
	return check, nil
}
