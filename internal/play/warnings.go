package play

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// takeWarnings collects what the devices noticed during a step. An overflow is the likely cause of a failure that follows it.
func (r *run) takeWarnings(s *Step, report *result.Step, err error) {
	for _, on := range r.targets {
		warner, ok := on.device.(device.Warner)
		if !ok {
			continue
		}
		for _, warning := range diag.All(diag.Place(warner.TakeWarnings().Err(), s.Pos)) {
			r.end.Warnings = append(r.end.Warnings, warning)
			if warning.Code == result.CodeSignedOverflow && (err != nil || report.Status == result.Failed) {
				note(report, "the likely cause is at "+warning.Pos.String()+": "+warning.Message)
			}
		}
	}
}
