package verify

import (
	"math"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/result"
)

// trial is one pass over the selected elements. It has a comparison or a condition, a cover, or both.
type trial struct {
	shape     dtype.Shape
	selection selection
	once      bool // it judges one value, that stands for the whole array
	sorted    bool // its indices are places in sorted order

	cover *cover

	comparison       *comparison
	actual, expected side
	atol             *varyingAtol

	condition        *formula.Bound
	conditionIsFloat bool
	conditionText    string
	forgiving        bool // it matters whether an element that fails the condition is finite
}

func (t *trial) run() (*tally, error) {
	total := newTally(t.shape)
	var merging sync.Mutex
	err := contents.Parallel(t.shape.Count(), func(span contents.Span) error {
		s := t.sit(span)
		defer s.close()
		for first, n := range span.Blocks() {
			if err := s.judge(first, n); err != nil {
				return err
			}
		}
		merging.Lock()
		defer merging.Unlock()
		total.merge(s.sum)
		return nil
	})
	// JSON has no infinity, and the distance between two finite values can overflow.
	total.worst.absolute = min(total.worst.absolute, math.MaxFloat64)
	total.worst.relative = min(total.worst.relative, math.MaxFloat64)
	return total, err
}

// sitting is one goroutine's part of a trial.
type sitting struct {
	*trial
	*block
	sum *tally

	selector                     *selector
	coverReader                  contents.Reader
	actualReader, expectedReader sideReader
	evaluator, atolReader        *formula.Evaluator

	coverBytes, actualBytes, expectedBytes []byte // of the block in hand
}

func (t *trial) sit(span contents.Span) *sitting {
	s := &sitting{trial: t, block: blocks.Get().(*block), sum: newTally(t.shape), selector: t.selection.open(span)}
	if t.cover != nil {
		s.coverReader = t.cover.array.Source.Open(span)
	}
	if t.comparison != nil {
		s.actualReader, s.expectedReader = t.actual(span), t.expected(span)
	}
	if t.atol != nil {
		s.atolReader = t.atol.Open(span)
	}
	if t.condition != nil {
		s.evaluator = t.condition.Open(span)
	}
	return s
}

func (s *sitting) close() {
	s.selector.close()
	if s.cover != nil {
		s.coverReader.Close()
	}
	if s.comparison != nil {
		s.actualReader.Close()
		s.expectedReader.Close()
	}
	if s.condition != nil {
		s.evaluator.Close()
	}
	if s.atol != nil {
		s.atolReader.Close()
	}
	blocks.Put(s.block)
}

func (s *sitting) judge(first int64, n int) error {
	wanted, count, err := s.selector.wanted(first, n)
	if err != nil || count == 0 {
		return err
	}
	s.reset(first, n, wanted)
	if s.cover != nil {
		if s.coverBytes, err = s.coverReader.Read(first, n); err != nil {
			return err
		}
		s.cover.judge(s.block, s.coverBytes)
	}
	// A formula over `actual` is not evaluated on poison, which as an index would turn a failure into an error.
	switch {
	case s.comparison != nil:
		err = s.compare(s.unmarked())
	case s.condition != nil:
		err = s.test(s.unmarked())
	}
	if err == nil {
		s.sum.add(s.block, count, s.describe)
	}
	return err
}

func (s *sitting) compare(sound []bool) (err error) {
	if s.actualBytes, err = s.actualReader.ReadWanted(s.first, s.n, sound); err != nil {
		return err
	}
	if s.expectedBytes, err = s.expectedReader.ReadWanted(s.first, s.n, s.wanted); err != nil {
		return err
	}
	if rounding, ok := s.expectedReader.(*roundingReader); ok {
		s.unrounded = rounding.unrounded
	}
	if s.atol != nil {
		if err := s.readAtols(); err != nil {
			return err
		}
	}
	wanted := s.wanted
	s.wanted = sound
	s.comparison.judge(s.block, s.actualBytes, s.expectedBytes, s.sum)
	s.wanted = wanted
	return nil
}

func (s *sitting) test(sound []bool) error {
	values, err := s.evaluator.Eval(s.first, s.n, sound)
	if err != nil {
		return err
	}
	for k := range s.n {
		// In C a NaN is true, but here it would let a wrong result through.
		if s.conditionIsFloat && math.Abs(values.Floats[k]) > 0 || !s.conditionIsFloat && values.Ints[k] != 0 ||
			sound != nil && !sound[k] {
			continue
		}
		if s.forgiving && s.cover != nil && !s.cover.isFinite(s.coverBytes[k*s.cover.array.Type.Size:]) {
			s.mark(k, wrong, nil, 0)
		} else {
			s.mark(k, missed, nil, 0)
		}
	}
	return nil
}

// describe reports the mismatch at a place in the block.
func (s *sitting) describe(k int) result.Mismatch {
	m := result.Mismatch{Index: s.first + int64(k), NeverWritten: s.verdicts[k] == unwritten}
	if len(s.shape) > 1 {
		m.Coordinates = s.shape.Coordinates(m.Index)
	}
	blamed := s.blamed[k]
	switch {
	case s.comparison != nil && (s.cover == nil || blamed == &s.comparison.leaves[0]):
		m.Actual, m.ActualBits = blamed.format(s.actualBytes[k*s.comparison.size:])
		m.Expected, m.ExpectedBits = blamed.format(s.expectedBytes[k*s.comparison.size:])
		if s.unrounded != nil && blamed.Kind.IsFloat() {
			m.Expected, m.ExpectedBits = dtype.F64.Format(s.unrounded[k*s.comparison.givenSize+blamed.given:]), ""
		}
		m.Field = blamed.Path()
		return m
	case s.cover == nil:
		m.Actual, m.Expected = "false", s.conditionText
		return m
	case s.comparison != nil:
		m.Expected, m.ExpectedBits = s.comparison.leaves[0].format(s.expectedBytes[k*s.comparison.size:])
	case s.condition != nil:
		m.Expected = s.conditionText
	case m.NeverWritten:
		m.Expected = "a written value"
	default:
		m.Expected = "0 or 1"
	}
	if blamed == nil {
		blamed = &s.cover.leaves[0]
	}
	m.Actual, m.ActualBits = blamed.format(s.coverBytes[k*s.cover.array.Type.Size:])
	m.Field = blamed.Path()
	return m
}

// varyingAtol is an `atol` for each element.
type varyingAtol struct {
	*formula.Bound
	kind dtype.Kind
	pos  diag.Pos
}

// readAtols refuses a value that is no tolerance, unless it is for an expected NaN or infinity, where none is needed.
func (s *sitting) readAtols() error {
	values, err := s.atolReader.Eval(s.first, s.n, s.wanted)
	if err != nil {
		return err
	}
	s.atols = s.ownAtols[:s.n]
	for k := range s.atols {
		if s.atol.kind == dtype.F64 {
			s.atols[k] = values.Floats[k]
		} else {
			s.atols[k] = dtype.Number{Kind: s.atol.kind, Bits: uint64(values.Ints[k])}.Float()
		}
		if atol := s.atols[k]; atol >= 0 && isFinite(atol) {
			continue
		}
		isSpecial := func(l leaf) bool {
			return !isFinite(l.Kind.Load(s.expectedBytes[k*s.comparison.size+l.Offset:]).Float())
		}
		if s.wants(k) && !slices.ContainsFunc(s.comparison.leaves, isSpecial) {
			return diag.At(s.atol.pos, "`atol` must be finite and not negative, and is %s at element %s",
				dtype.Float(s.atols[k]), formula.ElementName(s.shape, s.first+int64(k)))
		}
		s.atols[k] = 0
	}
	return nil
}

// passes reports whether one selected element does.
func (t *trial) passes(index int64) (bool, error) {
	s := t.sit(contents.Span{First: index, End: index + 1})
	defer s.close()
	err := s.judge(index, 1)
	return s.sum.mismatches() == 0, err
}
