package cpu

import "github.com/gpujob/gpujob/internal/device/cpu/manifest"

// These mirror the types in hostcc's include/gpujob/abi.h and runtime/host.h, which explain them.

type region struct{ start, end, reachStart, reachEnd uint64 }

type launch struct {
	entry, args  uintptr
	grid, block  [3]int64
	dynamicBytes int64
	seed         uint64
	cooperative  uint64
}

type facts struct{ cores, memory, resident int64 }

type texels struct {
	start                  uint64
	rank                   int64
	extent                 [3]int64
	layered                uint64
	pitch                  int64
	kind                   uint64
	channels, channelBytes int64
}

type viewDescriptor struct {
	texels
	surface                     uint64
	addressing                  [3]uint64
	linear, normalized, asFloat uint64
}

type foreignWork struct{ name, run, copy uintptr }

type touch struct {
	start, end uint64
	act        act
	module, pc uint64
}

type outcome int32

const (
	done outcome = iota
	faulted
	tooMuchShared
)

type moduleLayout struct {
	base, end, codeStart, codeEnd uint64
	locateDynamic                 uint64
	sharedBytes, lead, margin     uint64
	warpSize, sanitized           uint64
}

type variable struct {
	storage      manifest.Storage
	offset, size uint64
}

type faultKind uint64

const (
	noFault faultKind = iota
	illegalAddress
	misalignedAddress
	stackOverflow
	divisionByZero
	divisionOverflow
	trap
	assertion
	differentBarriers
	warpDeadlock
	barrierDeadlock
	laneOutsideMask
	overrunInBlock
	outOfBounds
	indexOutOfBounds
	unwrittenShared
	race
	outOfMemory
	overrunInLaunch
	unwrittenOutput
	misalignedAccess
	missingReturn
	absentLane // only a clue
	notCooperative
	misusedView
)

type act uint64

const (
	reads act = 1 + iota
	writes
	updates
)

func (a act) String() string { return [...]string{"access", "read", "write", "atomic update"}[a] }

type actor struct {
	pc, line      uint64
	act           act
	block, thread [3]uint64
}

type fault struct {
	kind          faultKind
	module        uint64
	address, size uint64
	inShared      uint64
	dynamicBytes  uint64
	value         uint64
	self, other   actor
	callers       [8]uint64
	text, file    [512]byte
}

type output struct {
	start, bytes uint64
	poison       *byte
	poisonBytes  uint64
	marks        *byte
}

type overflow struct {
	line, bits  uint64
	operation   uint64
	left, right int64
	file        [512]byte
}
