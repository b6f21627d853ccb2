// Package cpu is the device that runs kernels on the host's cores.
package cpu

import "github.com/gpujob/gpujob/internal/device"

// Open opens the device.
func Open(device.Options) (device.Device, error) { panic("contract") }

// Describe tells of the device without opening it.
func Describe(device.Options) (device.Info, error) { panic("contract") }
