package telemetry

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// Reason is why a GPU's clocks are held down.
type Reason uint8

// The reasons. Those before powerCap count as throttling; the rest are how a sound GPU keeps to its settings.
const (
	thermal Reason = iota
	powerBrake
	hardwareSlowdown
	powerCap
	currentLimit
	clockSetting
	reasonCount
)

var reasonNames = [reasonCount]string{"thermal", "power_brake", "hardware_slowdown", "power_cap", "current_limit", "clock_setting"}

// Throttling has, for each reason, whether it holds now, or on some GPUs a counter that rises while it does.
type Throttling struct {
	Now      [reasonCount]bool
	Counters [reasonCount]uint64
}

// throttlingOf reads a vendor's set of bits, given those that mean each reason.
func throttlingOf[Bits ~uint64](set Bits, meanings [reasonCount]Bits) *Throttling {
	var throttling Throttling
	for reason, bits := range meanings {
		throttling.Now[reason] = set&bits != 0
	}
	return &throttling
}

// Throttled says what throttled any of these devices, or is empty: "thermal, power_brake".
func Throttled(all ...result.Telemetry) string {
	var reasons []string
	for _, t := range all {
		for _, reason := range t.ThrottleReasons {
			if t.Throttled != nil && *t.Throttled && !slices.Contains(reasonNames[powerCap:], reason) && !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
	}
	return strings.Join(reasons, ", ")
}
