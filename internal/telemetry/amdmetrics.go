package telemetry

import (
	"encoding/binary"
	"math"
)

// Only amdgpu's gpu_metrics tells of throttling. It is a C struct from the kernel's kgd_pp_interface.h, which begins with
// its size and its version. The driver fills what it does not know with ones.

// amdReasons has the SMU_THROTTLER bits, which are the same on every GPU.
var amdReasons = [reasonCount]uint64{powerCap: 0xffff | 1<<56, currentLimit: 0xffff << 16, thermal: 0x3fff << 32, hardwareSlowdown: 3 << 46}

// residencies are the counters of the MI300 series, in order: PROCHOT, power, and the heat of the socket, the regulators and the memory.
var residencies = [...]Reason{hardwareSlowdown, powerCap, thermal, thermal, thermal}

// throttlingIn is nil for the versions that do not tell. Those before 1.3 and 2.2 have bits that differ from GPU to GPU,
// and 1.4 and 1.5 always say 0.
func throttlingIn(table []byte) *Throttling {
	if len(table) < 4 {
		return nil
	}
	switch [2]byte(table[2:4]) {
	case [2]byte{1, 3}:
		// RDNA 3 and 4 blame the hot spot even when it is cold.
		const hotSpotBit, hotSpotAt, leastHot = 1 << 36, 6, 90
		if degrees, ok := fieldAt(table, hotSpotAt, 2); ok && degrees < leastHot {
			return statusAt(table, 112, hotSpotBit)
		}
		return statusAt(table, 112, 0)
	case [2]byte{2, 2}, [2]byte{2, 3}, [2]byte{2, 4}:
		return statusAt(table, 120, 0)
	case [2]byte{1, 6}:
		return countersOf(func(n int) (uint64, bool) { return fieldAt(table, 36+4*n, 4) })
	case [2]byte{1, 7}, [2]byte{1, 8}:
		return countersOf(func(n int) (uint64, bool) { return fieldAt(table, 44+4*n, 4) })
	case [2]byte{1, 9}:
		const firstResidency = 10
		return countersOf(func(n int) (uint64, bool) { return attribute(table, uint64(firstResidency+n)) })
	}
	return nil
}

func statusAt(table []byte, offset int, ignored uint64) *Throttling {
	status, ok := fieldAt(table, offset, 8)
	if !ok {
		return nil
	}
	return throttlingOf(status&^ignored, amdReasons)
}

func countersOf(residency func(int) (uint64, bool)) *Throttling {
	var throttling Throttling
	for n, reason := range residencies {
		count, ok := residency(n)
		if !ok {
			return nil
		}
		throttling.Counters[reason] += count
	}
	return &throttling
}

// attribute finds a field of version 1.9, which is a packed list. Before each field's values, 64 bits give their type, id and number.
func attribute(table []byte, id uint64) (uint64, bool) {
	for offset := 8; ; {
		tag, ok := fieldAt(table, offset, 8)
		kind := tag >> 20 & 0xf
		if !ok || kind > 7 {
			return 0, false
		}
		size := 1 << (kind / 2)
		if tag>>10&0x3ff == id {
			return fieldAt(table, offset+8, size)
		}
		offset += 8 + size*int(tag&0x3ff)
	}
}

func fieldAt(table []byte, offset, size int) (value uint64, isKnown bool) {
	if offset+size > len(table) {
		return 0, false
	}
	var bytes [8]byte
	copy(bytes[:], table[offset:offset+size])
	value = binary.LittleEndian.Uint64(bytes[:])
	return value, value != math.MaxUint64>>(64-8*size)
}
