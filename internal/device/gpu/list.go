package gpu

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// DescribeAll returns the GPUs that can be described, so that a broken one does not hide the others.
func DescribeAll(count int, describe func(index int) (device.Info, error)) (infos []device.Info, _ error) {
	var problems diag.List
	for index := range count {
		info, err := describe(index)
		problems.Add(err)
		if err == nil {
			infos = append(infos, info)
		}
	}
	return infos, problems.Err()
}
