package cpu

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// report puts a fault into words.
type report struct {
	*fault
	manifest *manifest.Manifest
	lines    lines
	buffers  []device.Region
}

func failure(format string, args ...any) *diag.Error {
	return diag.New(diag.UnderTest, format, args...)
}

var faultCodes = map[faultKind]result.Code{
	illegalAddress: result.CodeIllegalAddress, misalignedAddress: result.CodeMisalignedAddress,
	assertion: result.CodeAssert, trap: result.CodeTrap, race: result.CodeDataRace, outOfMemory: result.CodeOutOfMemory,
	overrunInBlock: result.CodeOutOfBounds, outOfBounds: result.CodeOutOfBounds, indexOutOfBounds: result.CodeOutOfBounds,
	overrunInLaunch: result.CodeOutOfBounds, misalignedAccess: result.CodeMisalignedAddress, misusedView: result.CodeIllegalAddress,
	differentBarriers: result.CodeDeadlock, warpDeadlock: result.CodeDeadlock, barrierDeadlock: result.CodeDeadlock,
}

func (r report) explain() error { return r.describe().WithCode(faultCodes[r.kind]) }

func (r report) describe() *diag.Error {
	self := r.who(r.self, r.callers[:]...)
	switch r.kind {
	case illegalAddress:
		return failure("illegal address: %s, %s", r.target(), self).WithHint("%s", r.wrapHint())
	case misalignedAddress:
		return failure("misaligned or illegal address %s", self).
			WithHint("a vector such as float4 must lie at a multiple of its size; a pointer that was never set also does this")
	case misalignedAccess:
		return failure("misaligned address: an access that needs a multiple of %d bytes is %d past one, at %s, %s", r.size, r.address%r.size, r.target(), self).
			WithHint("a GPU faults on this; a pointer cast to a wider type must be aligned for that type, in every row")
	case notCooperative:
		return diag.New(diag.Job, "the kernel syncs the whole grid %s, which only a cooperative launch can", self).
			WithHint("add `cooperative: true`; in a library, use hipLaunchCooperativeKernel")
	case misusedView:
		return r.explainView(self)
	case missingReturn:
		return failure("a function reaches its end without returning a value, %s", self).WithHint("give every path a return statement")
	case overrunInLaunch:
		return failure("out-of-bounds write to %s", r.target()).WithHint("%s", r.overrunHint())
	case unwrittenOutput:
		return failure("%s of %s before anything has written it, %s", r.self.act, r.target(), self).
			WithHint("a buffer with no `init` is uninitialised: give it an `init` if the kernel adds to it, or write it first")
	case stackOverflow:
		return failure("stack overflow %s", self).WithHint("a thread has 8 MiB for local arrays and recursion, and far less on a GPU")
	case divisionByZero:
		return failure("integer division by zero %s", self).WithHint("a GPU carries on with a meaningless result")
	case divisionOverflow:
		return failure("integer division overflows %s", self)
	case trap:
		return failure("the kernel trapped %s", self)
	case assertion:
		return failure("assertion `%s` failed at %s:%d %s", unix.ByteSliceToString(r.text[:]), unix.ByteSliceToString(r.file[:]), r.self.line, r.self.by())
	case outOfMemory:
		return diag.New(diag.Machine, "the cpu device ran out of memory during the launch")
	case overrunInBlock:
		return failure("out-of-bounds write to %s, in block %s", r.target(), coordinates(r.self.block)).WithHint("%s", r.overrunHint())
	case outOfBounds:
		return failure("out-of-bounds %s of %s%s, %s", r.self.act, r.straddle(), r.target(), self).WithHint("%s", r.dynamicHint())
	case indexOutOfBounds:
		return failure("out-of-bounds index %d into an array of type %s, %s", int64(r.value), unix.ByteSliceToString(r.text[:]), self)
	case unwrittenShared:
		return failure("%s of unwritten shared memory: %s, %s", r.self.act, r.target(), self).
			WithHint("shared memory is uninitialised when a block starts")
	case race:
		return failure("data race on %s: %s %s, and %s %s", r.target(), r.other.act, r.who(r.other), r.self.act, self).WithHint("%s", r.raceHint())
	}
	return r.explainWait(self)
}

func (r report) explainView(self string) *diag.Error {
	of := ""
	if buffer := r.nearestBuffer(); buffer != nil && uint64(buffer.Start) == r.address {
		of = " of " + buffer.Name
	}
	const textureAsSurface, surfaceAsTexture, textureRank, surfaceRank = 0, 1, 2, 3
	switch form := unix.ByteSliceToString(r.text[:]); r.value {
	case textureAsSurface:
		return failure("a texture%s is used as a surface, %s", of, self)
	case surfaceAsTexture:
		return failure("a surface%s is used as a texture, %s", of, self)
	case surfaceRank:
		return failure("the surface%s has other axes than surf%[3]sread and surf%[3]swrite take, %[2]s", of, self, form)
	case textureRank:
		return failure("the texture%s has other axes than tex%s takes, %s", of, form, self).
			WithHint("tex1Dfetch is for an ordinary buffer, tex2D for one with a `pitch` or an `array`, and the Layered forms for `layered: true`")
	}
	return failure("an access lies outside the surface%s, or between two of its texels, %s", of, self).WithHint("a surface's x is in bytes, not in texels")
}

func (r report) explainWait(self string) *diag.Error {
	const allOrNone = "every thread of a block that has not returned must reach the same __syncthreads()"
	switch r.kind {
	case differentBarriers:
		return failure("deadlock: threads of one block wait at different barriers: one %s, and another %s", r.who(r.other), self).WithHint(allOrNone)
	case barrierDeadlock:
		return failure("deadlock: the barrier %s can never be reached by a thread that spins %s", r.who(r.other), self).WithHint(allOrNone)
	case laneOutsideMask:
		return failure("a warp function's mask %#x leaves out the lane that calls it, %s", r.value, self)
	}
	elsewhere := "are in another warp function, or have another mask"
	if r.other.pc != 0 {
		elsewhere = "may be at the barrier " + r.who(r.other)
	}
	return failure("deadlock: the warp function %s waits for lanes of its mask %#x that can never reach it", self, r.value).
		WithHint("those lanes %s", elsewhere)
}

func (r report) raceHint() string {
	switch {
	case r.self.act == reads && r.other.act == updates || r.self.act == updates && r.other.act == reads:
		return "the read may come before or after the atomic: put a barrier or a second launch between them; " +
			"or, if a stale value does no harm, read through a volatile pointer"
	case r.self.block != r.other.block:
		return "nothing orders different blocks: use an atomic, or a second launch"
	case r.value != 0:
		return "the threads share a warp, but its lanes need not run in lockstep: put __syncwarp() or __syncthreads() between the accesses, or use an atomic"
	}
	return "put __syncthreads() between the accesses, or use an atomic"
}

// who says where a thread was, and which. The callers stand in for an instruction that is not the user's.
func (r report) who(a actor, callers ...uint64) string {
	for _, pc := range append([]uint64{a.pc}, callers...) {
		if pos, found := r.lines.usersPlace(pc - r.module); found {
			pos.Column = 0
			if a.line != 0 {
				pos.Line = int(a.line)
			}
			return "at " + pos.String() + " " + a.by()
		}
	}
	return a.by()
}

func (a actor) by() string {
	return "in block " + coordinates(a.block) + ", thread " + coordinates(a.thread)
}

func coordinates(at [3]uint64) string { return fmt.Sprintf("(%d,%d,%d)", at[0], at[1], at[2]) }

// distance returns how far an address is outside some bytes. Overruns are commoner than underruns, so it favours them.
func distance(address, start, size uint64) uint64 {
	switch offset := int64(address - start); {
	case offset < 0:
		return 2 * uint64(-offset)
	case uint64(offset) >= size:
		return uint64(offset) - size + 1
	}
	return 0
}

// target names the memory at the fault's address.
func (r report) target() string {
	if v, found := r.nearestVariable(); found {
		name := "dynamic shared memory"
		if v.Storage != manifest.DynamicShared {
			name = demangle.Filter(v.Symbol, demangle.NoRust)
			name = map[manifest.Storage]string{manifest.Shared: "shared", manifest.Global: "global"}[v.Storage] +
				" variable " + name[strings.LastIndex(name, ":")+1:]
		}
		return fmt.Sprintf("%s at byte %d of %d", name, int64(r.offset()-v.Offset), v.Size)
	}
	nearest := r.nearestBuffer()
	const firstPages = 1 << 16
	switch {
	case nearest == nil && r.address < firstPages:
		return fmt.Sprintf("%#x, through a null pointer", r.address)
	case nearest == nil:
		return fmt.Sprintf("%#x", r.address)
	}
	element := float64(max(nearest.ElementSize, 1))
	name := fmt.Sprintf("%s[%.0f]", nearest.Name, math.Floor(float64(int64(r.address-uint64(nearest.Start)))/element))
	if r.kind == race || r.kind == unwrittenOutput || r.kind == misalignedAccess {
		return name
	}
	return fmt.Sprintf("%s (%s has %.0f elements)", name, nearest.Name, float64(nearest.Bytes)/element)
}

// straddle gives the size of an access that begins in bounds, whose address alone would look right.
func (r report) straddle() string {
	v, isVariable := r.nearestVariable()
	buffer := r.nearestBuffer()
	if isVariable && distance(r.offset(), v.Offset, v.Size) == 0 || buffer != nil && distance(r.address, uint64(buffer.Start), uint64(buffer.Bytes)) == 0 {
		return fmt.Sprintf("%d bytes from ", r.size)
	}
	return ""
}

func (r report) nearestBuffer() (nearest *device.Region) {
	least := uint64(remoteSpacing)
	for n, buffer := range r.buffers {
		if d := distance(r.address, uint64(buffer.Start), uint64(buffer.Bytes)); d < least {
			nearest, least = &r.buffers[n], d
		}
	}
	return nearest
}

// wrapHint recognises the indices that 32-bit arithmetic gives when it goes past either end of its range.
func (r report) wrapHint() string {
	buffer := r.nearestBuffer()
	if buffer == nil {
		return ""
	}
	const wrap, near = 1 << 32, 1 << 20
	element := int64(max(buffer.ElementSize, 1))
	switch index := int64(r.address-uint64(buffer.Start)) / element; {
	case index < 0 && 0 <= index+wrap && index+wrap < buffer.Bytes/element:
		return fmt.Sprintf("index %d wraps to this in 32 bits: work it out in size_t", index+wrap)
	case wrap-near <= index && index < wrap:
		return fmt.Sprintf("index %d wraps to this as an unsigned int", index-wrap)
	}
	return ""
}

// offset returns the fault's address as the manifest counts them.
func (r report) offset() uint64 {
	if r.inShared != 0 {
		return r.address
	}
	return r.address - r.module
}

func (r report) nearestVariable() (nearest manifest.Variable, found bool) {
	// Only a module that lies far from all else can be blamed for addresses outside it.
	var reach uint64
	if r.module == r.manifest.LinkedAt {
		reach = remoteSpacing / 4
	}
	if r.inShared == 0 && distance(r.offset(), 0, r.manifest.End) > reach {
		return nearest, false
	}
	least := uint64(math.MaxUint64)
	for n, v := range r.manifest.Variables {
		if (v.Storage != manifest.Global) != (r.inShared != 0) || v.Storage == manifest.ConstructorGuard {
			continue
		}
		if v.Storage == manifest.DynamicShared {
			// Every module has room for it, but one that declares none has overrun something else.
			if !slices.ContainsFunc(r.manifest.Uses, func(use manifest.Use) bool { return use.Variable == uint64(n) }) {
				continue
			}
			v.Size = r.dynamicBytes
		}
		if d := distance(r.offset(), v.Offset, v.Size); d < least {
			nearest, least, found = v, d, true
		}
	}
	return nearest, found
}

func (r report) overrunHint() string {
	return strings.TrimSpace(r.dynamicHint() + "\n--sanitize names the line and the thread")
}

func (r report) dynamicHint() string {
	if v, found := r.nearestVariable(); found && v.Storage == manifest.DynamicShared {
		return "the launch's `shared` gives the size of an `extern __shared__` array, in bytes"
	}
	return ""
}
