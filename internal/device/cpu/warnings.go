package cpu

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// TakeWarnings returns one for each line of the user's at which the sanitizer saw signed arithmetic overflow.
func (h *host) TakeWarnings() (warnings diag.List) {
	if h.sanitizer == nil {
		return nil
	}
	seen := map[diag.Pos]bool{}
	for _, o := range h.sanitizer.takeOverflows() {
		pos := diag.Pos{File: unix.ByteSliceToString(o.file[:]), Line: int(o.line)}
		// The built-in functions wrap on purpose.
		if seen[pos] || !isUsers(pos.File) {
			continue
		}
		seen[pos] = true
		warning := failure("signed integer overflow: %s does not fit in %d bits", o.expression(), o.bits).WithCode(result.CodeSignedOverflow).
			WithHint("use a wider type, such as size_t for an index, or an unsigned one if it is meant to wrap")
		warning.Pos = pos
		warnings = append(warnings, warning)
	}
	return warnings
}

// TakeClue tells of the first shuffle that the sanitizer saw read an absent lane.
func (h *host) TakeClue() string {
	if h.sanitizer == nil {
		return ""
	}
	r := report{fault: &fault{}}
	h.sanitizer.call("gpujob_take_clue", uintptr(unsafe.Pointer(r.fault)))
	if r.kind != absentLane {
		return ""
	}
	r.lines = h.sanitizer.linesOf(r.module)
	return fmt.Sprintf("the shuffle %s read lane %d, which took no part: that value is undefined, and is poison on cpu", r.who(r.self, r.callers[:]...), r.value)
}

func (o *overflow) expression() string {
	if o.operation == 'n' {
		return fmt.Sprintf("-(%d)", o.right)
	}
	return fmt.Sprintf("%d %c %d", o.left, rune(o.operation), o.right)
}
