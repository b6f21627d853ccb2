package formula

import (
	"math"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula/matmul"
)

// productKernel is a variable so that tests can try each.
var productKernel = matmul.Kernels[0]

// product is a sum of products whose factors each leave out some of the element's axes, which makes it a batch of matrix
// products. A factor may be any formula, and is evaluated once for each position on its own axes.
type product struct {
	*lifted
	left, right factor
	batch       []int // the axes that both factors use
	depth       []int // those that are summed over, outermost first
	isInteger   bool  // the factors are, so f64 serves only while it is exact
}

type factor struct {
	expr  *Expr
	lines []int // the axes that only this factor uses

	bound      *Bound
	axes       []int // of bound
	linesLast  bool  // neighbouring lines lie side by side in memory, rather than neighbouring terms
	packed     *matmul.Operand
	packedPart box // on axes
	survey
}

// survey is what a factor's values allow.
type survey struct {
	largest      float64
	wide, hasNaN bool // wide is not an f32
}

func (s *survey) include(values []float64) {
	for _, v := range values {
		if float64(float32(v)) != v {
			s.wide, s.hasNaN = s.wide || !math.IsNaN(v), s.hasNaN || math.IsNaN(v)
		}
		if size := math.Abs(v); size > s.largest {
			s.largest = size
		}
	}
}

func (t *table[T]) planProduct(l *lifted) bool {
	const fewestLines, manyLines = 4, 64
	p := &product{lifted: l}
	if !p.factorise(l.expr, true) {
		return false
	}
	p.sortAxes(t.axes)
	lines := func(b box) int64 { return min(b.on(p.left.lines).count(), b.on(p.right.lines).count()) }
	allLines := lines(wholeBox(t.shape))
	if allLines < fewestLines || !p.bind(&p.left) || !p.bind(&p.right) {
		return false
	}
	t.way, t.gain, t.fill = asProduct, 128, func(s *slab[T]) bool { return fillProduct(p, s) }
	return t.cut(p.room, func(b box) bool { return lines(b) >= min(allLines, manyLines) })
}

// factorise finds two factors whose product gives the same sum as e. A term that is left out may become a zero, since a
// sum starts from +0; beside an infinity that makes a NaN, which is computed again.
func (p *product) factorise(e *Expr, maySum bool) bool {
	isZero := func(e *Expr) bool { return e.Op == Literal && e.Number.Kind != dtype.U64 && e.Number.Float() == 0 }
	switch isCall := func(name string) bool { return e.Op == Call && e.Text == name && len(e.Args) == 1 }; {
	case e.Op == Binary && e.Text == "*":
		p.left.expr, p.right.expr = e.Args[0], e.Args[1]
		left, right := p.kindOf(e.Args[0]), p.kindOf(e.Args[1])
		p.isInteger = max(left, right) != dtype.F64
		return min(left, right) != dtype.None && max(left, right) != dtype.U64
	case maySum && isCall("sum") && e.isReduction():
		u, ok := p.unroll(e.Args[0])
		p.depth = append(p.depth, u.axis)
		return ok && p.factoriseIf(u.inRange, u.term, true)
	case e.Op == Conditional || e.Op == Call && e.Text == "select":
		if isZero(e.Args[1]) {
			return p.factoriseIf(&Expr{Op: Unary, Text: "!", Args: e.Args[:1]}, e.Args[2], maySum)
		}
		return isZero(e.Args[2]) && p.factoriseIf(e.Args[0], e.Args[1], maySum)
	case isCall("f64") || isCall("double"):
		return p.factorise(e.Args[0], maySum)
	case (isCall("abs") || isCall("fabs")) && p.factorise(e.Args[0], false):
		p.left.expr, p.right.expr = called("fabs", p.left.expr), called("fabs", p.right.expr)
		return true
	case e.Op == Unary && e.Text == "-" && p.factorise(e.Args[0], false):
		p.left.expr = &Expr{Op: Unary, Text: "-", Args: []*Expr{called("f64", p.left.expr)}}
		return true
	}
	return false
}

// factoriseIf puts any condition on each factor that already uses its axes, or else on the one that gains the fewest.
func (p *product) factoriseIf(condition, e *Expr, maySum bool) bool {
	if ok := p.factorise(e, maySum); !ok || condition == nil {
		return ok
	}
	gained := func(f *factor) (count int) {
		own := p.axesOf(f.expr)
		for _, axis := range p.axesOf(condition) {
			count += int(oneIf(axis < p.own && !slices.Contains(own, axis)))
		}
		return count
	}
	left, right := gained(&p.left), gained(&p.right)
	if left <= right {
		p.left.expr = either(condition, p.left.expr, integer(0))
	}
	if right < left || right == 0 {
		p.right.expr = either(condition, p.right.expr, integer(0))
	}
	return true
}

// sortAxes gives the columns, which a kernel takes many at a time, to the factor that has the element's last axis, unless it has few.
func (p *product) sortAxes(axes []int) {
	const fewColumns = 16
	inLeft, inRight := p.axesOf(p.left.expr), p.axesOf(p.right.expr)
	leftIsLast := false
	for _, axis := range axes {
		switch l, r := slices.Contains(inLeft, axis), slices.Contains(inRight, axis); {
		case l == r:
			p.batch = append(p.batch, axis)
		case l:
			p.left.lines, leftIsLast = append(p.left.lines, axis), true
		default:
			p.right.lines, leftIsLast = append(p.right.lines, axis), false
		}
	}
	rows, columns := p.extents.On(p.left.lines).Count(), p.extents.On(p.right.lines).Count()
	if isNarrow := min(rows, columns) < fewColumns; isNarrow && columns < rows || !isNarrow && leftIsLast {
		p.left, p.right = p.right, p.left
	}
}

// bind compiles a factor with its axes in the order in which its arrays are best read.
func (p *product) bind(f *factor) bool {
	value := called("f64", f.expr)
	f.axes = slices.Concat(p.batch, p.depth, f.lines)
	if f.bound = p.over(value, f.axes); f.bound == nil {
		return false
	}
	// A factor's own tables must be read in the element's order, as its slabs are.
	if f.linesLast = f.bound.program.root.adjacent&axisAt(len(f.axes)-1) != 0 && !f.bound.hasTable(); !f.linesLast {
		f.axes = append(slices.Sorted(slices.Values(slices.Concat(p.batch, f.lines))), p.depth...)
		f.bound = p.over(value, f.axes)
	}
	return f.bound != nil
}

func (p *product) room(b box) float64 {
	rows, columns := productKernel.Padded(int(b.on(p.left.lines).count()), int(b.on(p.right.lines).count()))
	return float64(b.on(p.batch).count()) * (float64(rows)*float64(columns) + float64(rows+columns)*float64(p.terms()))
}

func (p *product) terms() int64 { return p.extents.On(p.depth).Count() }

// order brackets the terms as nested sums do, each in runs of contents.Block.
func (p *product) order() (order matmul.Order) {
	for n, axis := range p.depth {
		inner := int(p.extents.On(p.depth[n+1:]).Count())
		if p.extents[axis] > contents.Block {
			order = append(order, contents.Block*inner)
		}
		if inner > 1 {
			order = append(order, inner)
		}
	}
	if len(order) == 0 {
		return matmul.Order{contents.Block}
	}
	return order
}

func fillProduct[T lane](p *product, s *slab[T]) bool {
	part := append(slices.Clone(s.box), wholeBox(p.extents)[len(s.box):]...)
	if !p.pack(&p.left, part, productKernel.Left) || !p.pack(&p.right, part, productKernel.Right) {
		return false
	}
	left, right := p.left.survey, p.right.survey
	s.doubtful = left.hasNaN || right.hasNaN || !(left.largest*right.largest*float64(p.terms()) < math.MaxFloat64/2)
	if p.isInteger && (s.doubtful || left.largest*right.largest*float64(p.terms()) >= 1<<53) {
		return false
	}
	sums := matmul.Multiply(p.left.packed, p.right.packed, p.order(), p.isInteger || !left.wide && !right.wide)
	s.rowMajor(p.right.lines, 1)
	s.rowMajor(p.left.lines, int64(sums.RowStride))
	s.rowMajor(p.batch, int64(sums.BatchStride))
	if floats, ok := any(sums.Values).([]T); ok {
		s.values = floats
		return true
	}
	s.values = contents.Make[T](int64(len(sums.Values)))
	return contents.Parallel(int64(len(s.values)), func(span contents.Span) error {
		each(s.values[span.First:span.End], sums.Values[span.First:], func(v float64) T { return T(v) })
		return nil
	}) == nil
}

// pack evaluates a factor for a slab, unless the last slab needed the same part of it. What cannot be evaluated becomes
// NaN: it may belong to elements that do not matter.
func (p *product) pack(f *factor, part box, operand func(batches, lines, depth int) *matmul.Operand) bool {
	if f.packed != nil && slices.Equal(f.packedPart, part.on(f.axes)) {
		return true
	}
	lines, terms := part.on(f.lines).count(), p.terms()
	f.packed, f.packedPart, f.survey = nil, part.on(f.axes), survey{}
	packed := operand(int(part.on(p.batch).count()), int(lines), int(terms))
	var surveying sync.Mutex
	s := sweep[float64]{bound: f.bound, box: f.packedPart, length: terms, instead: new(math.NaN())}
	if f.linesLast {
		s.length = lines
	}
	s.visit = func(row, column int64, values []float64) {
		if f.linesLast {
			packed.SetLines(int(row/terms), int(column), int(row%terms), values)
		} else {
			batch, line := p.locate(f, part, row)
			packed.SetTerms(batch, line, int(column), values)
		}
	}
	s.inspect = func(values []float64) {
		var found survey
		found.include(values)
		surveying.Lock()
		defer surveying.Unlock()
		f.survey = survey{max(f.largest, found.largest), f.wide || found.wide, f.hasNaN || found.hasNaN}
	}
	if s.run() {
		f.packed = packed
	}
	return f.packed != nil
}

// locate returns the batch and the line of a factor's row of terms.
func (p *product) locate(f *factor, part box, row int64) (batch, line int) {
	batches, lines := 1, 1
	for _, axis := range slices.Backward(f.axes[:len(f.axes)-len(p.depth)]) {
		count := part[axis].count
		if slices.Contains(f.lines, axis) {
			line, lines = line+int(row%count)*lines, lines*int(count)
		} else {
			batch, batches = batch+int(row%count)*batches, batches*int(count)
		}
		row /= count
	}
	return batch, line
}
