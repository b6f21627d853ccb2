package bind

import (
	"fmt"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// CheckLimits judges a launch's at_most. It returns the limits that the kernel exceeds, and a note for each that the
// device has no figure for.
func CheckLimits(launch *plan.Launch, resources *device.Resources, target *device.Info) (exceeded diag.List, unchecked []string) {
	figures := map[string]int64{
		"registers": resources.Registers, "shared_bytes": resources.SharedBytes, "local_bytes": resources.LocalBytes,
	}
	for _, limit := range launch.AtMost {
		switch figure := figures[limit.Resource]; {
		case figure == device.Unknown:
			unchecked = append(unchecked,
				fmt.Sprintf("at_most %s was not checked: %s has no such figure", limit.Resource, target.ID))
		case figure > limit.Most:
			exceeded = append(exceeded, &diag.Error{Class: diag.UnderTest, Pos: limit.Pos, Message: fmt.Sprintf(
				"%s has %s %d, and at_most allows %d", launch.Kernel.Text, limit.Resource, figure, limit.Most)})
		}
	}
	return exceeded, unchecked
}
