package play

import (
	"bytes"
	"fmt"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

const (
	alignment     = 256
	leastGuard    = 4096
	guardAlphabet = 251 // a prime, so that no stride lines the pattern up with itself
)

// guard is a band of memory beside a buffer, and what it must hold.
type guard struct {
	start device.Pointer
	bytes []byte
}

// guardBytes returns whole elements for one side of the nth buffer. No byte is 0, 1 or 0xFF, which kernels often
// write. Buffers differ at every position, so that copying one's band to another's shows; floats are signalling NaNs,
// which any arithmetic changes.
func guardBytes(t *dtype.Type, ordinal, side int) []byte {
	band := make([]byte, dtype.RoundUp(leastGuard, t.Size))
	for n := range min(len(band), guardAlphabet) {
		band[n] = byte(2 + (ordinal+side*101+n*67)%guardAlphabet)
	}
	for n := guardAlphabet; n < len(band); n *= 2 {
		copy(band[n:], band[:n])
	}
	for _, leaf := range t.Leaves() {
		if !leaf.Kind.IsFloat() {
			continue
		}
		for at := leaf.Offset; at < len(band); at += t.Size {
			makeSignalling(band[at:], leaf.Kind)
		}
	}
	return band
}

// makeSignalling sets a float's exponent and clears its quiet bit. One-byte floats have too few NaNs to differ.
func makeSignalling(float []byte, kind dtype.Kind) {
	switch kind {
	case dtype.F16:
		float[1] = 0x7C | float[1]&1
	case dtype.BF16:
		float[0], float[1] = 0x81+float[0]%0x3F, 0x7F
	case dtype.F32:
		float[2], float[3] = 0x80|float[2]&0x3F, 0x7F
	case dtype.F64:
		float[6], float[7] = 0xF0|float[6]&7, 0x7F
	}
}

// checkGuards fails the step for each damaged band, and mends it so that later steps are judged on their own.
func (r *run) checkGuards(s *Step, report *result.Step) error {
	var found []byte
	for _, written := range r.job.Arrays {
		a := r.arrays[written.Name]
		if a.module != nil {
			continue
		}
		if a.gaps != nil {
			if err := a.checkGaps(s, report); err != nil {
				return err
			}
		}
		for side, g := range a.guards {
			found = append(found[:0], g.bytes...)
			clear(found)
			if err := a.on.queue.CopyOut(found, g.start); err != nil {
				return err
			}
			if bytes.Equal(found, g.bytes) {
				continue
			}
			record(report, &diag.Error{Class: diag.UnderTest, Code: result.CodeOutOfBounds, Pos: s.Pos, Message: describeDamage(a, side, found)})
			if err := a.on.queue.CopyIn(g.start, g.bytes); err != nil {
				return err
			}
		}
	}
	return nil
}

func describeDamage(a *array, side int, found []byte) string {
	first, last := len(found), 0
	for n := range found {
		if found[n] != a.guards[side].bytes[n] {
			first, last = min(first, n), n
		}
	}
	where, base := "past the end", a.layout().Span()
	if side == 0 {
		where, base = "before the start", -int64(len(found)/a.Type.Size)
	}
	elements := fmt.Sprintf("%s[%d]", a.Name, base+int64(first/a.Type.Size))
	if last/a.Type.Size != first/a.Type.Size {
		elements += fmt.Sprintf(" to %s[%d]", a.Name, base+int64(last/a.Type.Size))
	}
	return fmt.Sprintf("out-of-bounds write %s of %s, which has %d elements: its guard band changed at %s",
		where, a.Name, a.shape.Count(), elements)
}
