package verify

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/result"
)

// refuseUnwrittenInputs fails a check that passed only for what is still poison in an array that its formulas read. It finds
// that out by judging again with other values in the poison's place, so a formula that steps around such elements still passes.
func (c *Check) refuseUnwrittenInputs(in *Inputs, passed result.Check) (result.Check, error) {
	for n, read := range c.reads {
		isRepeat := slices.ContainsFunc(c.reads[:n], func(other formula.Read) bool { return other.Array == read.Array })
		if isRepeat || !slices.Contains(in.Outputs, read.Array) {
			continue
		}
		array := in.Arrays[read.Array]
		whole, err := array.Whole()
		if err != nil {
			return passed, err
		}
		for _, fill := range []byte{0x00, 0x7B} { // in every type, 0 and a large number
			replaced := replacePoison(whole, array.Type, fill)
			if replaced == nil {
				break
			}
			other := *in
			other.Arrays, other.Evidence, other.Before = maps.Clone(in.Arrays), nil, nil
			other.Arrays[read.Array] = contents.Held(array.Type, array.Shape, replaced)
			if failed, depends := c.failsWith(&other, passed); depends {
				failed.Summary = fmt.Sprintf("%d of %d are judged by elements of %s that were never written", failed.Mismatches, failed.Checked, read.Array)
				failed.LikelyCause = fmt.Sprintf("what should have filled %s left some of it out", read.Array)
				return failed, nil
			}
		}
	}
	return passed, nil
}

// failsWith reports whether the check no longer passes on other inputs, and keeps of that result only where it fails.
func (c *Check) failsWith(in *Inputs, passed result.Check) (result.Check, bool) {
	failed := result.Check{Status: result.Failed, Checked: passed.Checked, Mismatches: passed.Checked}
	r, err := c.start(in)
	if err != nil {
		return failed, true
	}
	again, err := r.judge()
	if err != nil { // such as an index out of range
		return failed, true
	}
	failed.Mismatches, failed.Map = again.Mismatches, again.Map
	for _, m := range again.First {
		m.Expected, m.ExpectedBits = "(from an unwritten element)", ""
		failed.First = append(failed.First, m)
	}
	return failed, again.Status == result.Failed
}

// replacePoison returns an array's bytes with each unwritten scalar filled with another byte, or nil if it has none. A narrow
// integer may have the pattern's value by chance, so it counts only in a run of four bytes or more.
func replacePoison(whole []byte, t *dtype.Type, fill byte) (replaced []byte) {
	const convincing = 4
	pattern, leaves := t.Poison(), t.Leaves()
	matches := func(at int) bool { return at >= 0 && at < len(whole) && whole[at] == pattern[at%len(pattern)] }
	if t.Kind != dtype.Struct && !bytes.Contains(whole, pattern[:min(len(pattern), max(t.Size, 2))]) {
		return nil
	}
	for element := 0; element < len(whole); element += t.Size {
		for _, l := range leaves {
			start, size := element+l.Offset, l.Kind.Size()
			first, end := start, start
			for end < start+max(size, convincing) && matches(end) {
				end++
			}
			if end < start+size {
				continue
			}
			for end-first < convincing && matches(first-1) {
				first--
			}
			if end-first < convincing && (!l.Kind.IsFloat() || size == 1) {
				continue
			}
			if replaced == nil {
				replaced = slices.Clone(whole)
			}
			copy(replaced[start:], bytes.Repeat([]byte{fill}, size))
		}
	}
	return replaced
}
