package verify

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Memo keeps costly expected values for later checks that have the same formula and inputs, as the jobs of a matrix do.
// It knows them by a digest of the formula and of every byte that it reads. The zero value is ready, for one goroutine.
type Memo struct {
	kept []memoEntry // the least recently used first
}

type memoEntry struct {
	digest formula.Digest
	values *contents.Array
}

// memoBytes is the most that a Memo holds. Tests change it.
var memoBytes = min(512<<20, contents.HostMemory()/16)

// remembered returns the check's expected values from the memo, or computes them into it. It returns nil if they are
// better computed as they are compared, which is also where an error in them is reported.
func (r *run) remembered(source *fill.Source) *contents.Array {
	m, rule := r.in.Memo, r.rule
	values := &contents.Array{Type: r.ExpectedType(), Shape: r.over.Shape, Source: source}
	if m == nil || rule.Equals.Form != plan.FromFormula || !r.equals.IsCostly() || rule.Where != nil || rule.Sample != nil || values.Bytes() > memoBytes {
		return nil
	}
	scope := r.scope
	scope.Over = &formula.ArrayType{Type: values.Type, Shape: values.Shape}
	digest, err := formula.DigestOf(rule.Equals.Formula.Expr, &scope, r.equals.Reads(), &r.in.Inputs.Inputs)
	if err != nil {
		return nil
	}
	if n := slices.IndexFunc(m.kept, func(e memoEntry) bool { return e.digest == digest }); n >= 0 {
		values = m.kept[n].values
		m.kept = slices.Delete(m.kept, n, n+1)
	} else {
		m.makeRoom(values.Bytes())
		bytes, err := values.Whole()
		if err != nil {
			return nil
		}
		values = contents.Held(values.Type, values.Shape, bytes)
	}
	m.kept = append(m.kept, memoEntry{digest, values})
	return values
}

func (m *Memo) makeRoom(bytes int64) {
	const mostEntries = 1024
	for n, entry := range slices.Backward(m.kept) {
		if bytes += entry.values.Bytes(); bytes > memoBytes || len(m.kept)-n >= mostEntries {
			m.kept = slices.Delete(m.kept, 0, n+1)
			return
		}
	}
}
