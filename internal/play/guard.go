package play

import (
	"bytes"
	"fmt"
	"slices"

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
	period := band[:min(len(band), guardAlphabet*t.Size)]
	for n := range guardAlphabet {
		period[n] = byte(2 + (ordinal+side*101+n*67)%guardAlphabet)
	}
	repeatStart(period, guardAlphabet)
	if t.Contains(dtype.Kind.IsFloat) {
		for _, leaf := range t.Leaves() {
			for at := leaf.Offset; at < len(period) && leaf.Kind.IsFloat(); at += t.Size {
				makeSignalling(period[at:], leaf.Kind)
			}
		}
	}
	repeatStart(band, len(period))
	return band
}

func repeatStart(bytes []byte, length int) {
	for ; length < len(bytes); length *= 2 {
		copy(bytes[length:], bytes[:length])
	}
}

// mostBetweenGuards is the size up to which a buffer is copied along with its two bands, which costs less than a second copy.
const mostBetweenGuards = 16 << 10

// setGuards comes before the buffer has any contents.
func (a *array) setGuards() error {
	before, after := a.guards[0], a.guards[1]
	if a.span() <= mostBetweenGuards {
		return a.on.queue.CopyIn(before.start, slices.Concat(before.bytes, make([]byte, a.span()), after.bytes))
	}
	if err := a.on.queue.CopyIn(before.start, before.bytes); err != nil {
		return err
	}
	return a.on.queue.CopyIn(after.start, after.bytes)
}

// readGuards returns what the bands hold, in room.
func (a *array) readGuards(room *[]byte) (found [2][]byte, _ error) {
	before, after := a.guards[0], a.guards[1]
	between := int(a.span())
	if between > mostBetweenGuards {
		between = 0
	}
	size := len(before.bytes) + between + len(after.bytes)
	all := slices.Grow((*room)[:0], size)[:size]
	clear(all)
	*room, found = all, [2][]byte{all[:len(before.bytes)], all[size-len(after.bytes):]}
	if int64(between) == a.span() {
		return found, a.on.queue.CopyOut(all, before.start)
	}
	if err := a.on.queue.CopyOut(found[0], before.start); err != nil {
		return found, err
	}
	return found, a.on.queue.CopyOut(found[1], after.start)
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

// checkGuards returns a problem for each damaged band or gap of a buffer, and mends it so that later steps are judged on their own.
func (a *array) checkGuards() (damage diag.List, _ error) {
	if a.gaps != nil {
		inGaps, err := a.checkGaps()
		if damage = inGaps; err != nil {
			return damage, err
		}
	}
	found, err := a.readGuards(&a.on.guardRoom)
	if err != nil {
		return damage, err
	}
	for side, g := range a.guards {
		if bytes.Equal(found[side], g.bytes) {
			continue
		}
		damage = append(damage, &diag.Error{Class: diag.UnderTest, Code: result.CodeOutOfBounds, Message: describeDamage(a, side, found[side])})
		if err := a.on.queue.CopyIn(g.start, g.bytes); err != nil {
			return damage, err
		}
	}
	return damage, nil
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
