package gpu

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// Pick returns the value of a *_VISIBLE_DEVICES variable that shows only the index-th of the devices that list shows,
// or of all devices if it is not set. It is "-1", which shows none, if there is no such device.
func Pick(list string, set bool, index int) string {
	if !set {
		return strconv.Itoa(index)
	}
	var shown []string
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		if _, err := strconv.ParseUint(entry, 10, 31); err != nil && !strings.HasPrefix(entry, "GPU-") && !strings.HasPrefix(entry, "MIG-") {
			break // the drivers stop reading here too
		}
		if !slices.Contains(shown, entry) {
			shown = append(shown, entry)
		}
	}
	if index < 0 || index >= len(shown) {
		return "-1"
	}
	return shown[index]
}

// PickAll is Pick for several devices, in this order.
func PickAll(list string, set bool, indexes []int) string {
	picked := make([]string, len(indexes))
	for n, index := range indexes {
		picked[n] = Pick(list, set, index)
	}
	return strings.Join(picked, ",")
}

// Setenv sets a variable, and returns what puts it back. A driver that fails to open must not leave it narrowed: the
// other vendor's, which may be tried next, reads CUDA's variable too.
func Setenv(variable, value string) (undo func()) {
	previous, set := os.LookupEnv(variable)
	_ = os.Setenv(variable, value) // it refuses only a malformed name, or a NUL
	return func() {
		_ = os.Setenv(variable, previous)
		if !set {
			_ = os.Unsetenv(variable)
		}
	}
}

// Settings describes those of the variables that are set, for a message. Ask before changing them.
func Settings(variables ...string) string {
	var settings []string
	for _, variable := range variables {
		if value, set := os.LookupEnv(variable); set {
			settings = append(settings, fmt.Sprintf("%s=%q", variable, value))
		}
	}
	return strings.Join(settings, " and ")
}

// NotSeen is the error for a runtime that works but does not see what is wanted, such as "GPU" or "hip:3".
func NotSeen(runtime, wanted, settings, hint string, cause error) error {
	if settings != "" {
		return diag.New(diag.Machine, "%s sees no %s with %s (%v)", runtime, wanted, settings, cause).
			WithHint("a *_VISIBLE_DEVICES variable hides the GPUs that it does not list, and all of them when it is empty")
	}
	return diag.New(diag.Machine, "%s sees no %s (%v)", runtime, wanted, cause).WithHint("%s", hint)
}

// ErrTooFew is the cause for NotSeen where a runtime sees only the first of several devices.
var ErrTooFew = errors.New("it sees fewer than were asked for")

// Wanted names device index of a kind for NotSeen. If the first is missing, they all are.
func Wanted(kind device.Kind, index int) string {
	if index == 0 {
		return "GPU"
	}
	return ID(kind, index)
}

// ID returns a name such as "hip:1".
func ID(kind device.Kind, index int) string { return fmt.Sprintf("%s:%d", kind, index) }
