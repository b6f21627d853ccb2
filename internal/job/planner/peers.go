package planner

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

const mostDevices = 64

// readPeers reads how many devices the job requires, and returns those of its features that one device can answer for.
func (r *Reader) readPeers(devices *node, features device.Feature) device.Feature {
	count, ok := r.WholeConstant(devices, "`devices`", 1)
	switch {
	case !ok && devices != nil:
		r.job.Peers = mostDevices - 1 // so that no `device` is a further mistake
	case count > mostDevices:
		r.Fail(devices.Pos(), "`devices` is %d, and the limit is %d", count, mostDevices)
		r.job.Peers = mostDevices - 1
	case ok:
		r.job.Peers = int(count) - 1
	}
	if r.job.Peers == 0 {
		return features
	}
	r.job.NeedsPeerAccess = features&device.Peer != 0
	return features &^ device.Peer
}

// deviceNumber reads a `device`.
func (r *formulaReader) deviceNumber(n *node, otherwise int) int {
	number, ok := r.WholeConstant(n, "`device`", 0)
	switch last := int64(r.job.Peers); {
	case !ok || number > last && r.dormant:
		return otherwise
	case number > last:
		r.Fail(n.Pos(), "there is no device %d: the job has %s, numbered from 0", number, english.Plural(r.job.Devices(), "device", "")).
			Hint("add `requires: {devices: %d}`", number+1)
		return otherwise
	}
	return int(number)
}

// Device is the one that plays what is being read.
func (r *Reader) Device() int { return r.onDevice }

// MoveTo has another device play what is being read.
func (r *Reader) MoveTo(number int) { r.onDevice = number }

// OnDevice reads a part of a step that may have a `device` of its own, and returns the one that plays it.
func (r *Reader) OnDevice(n *node, read func()) int {
	outer := r.onDevice
	defer func() { r.onDevice = outer }()
	r.onDevice = r.deviceNumber(n, outer)
	read()
	return r.onDevice
}

// checkReach refuses a kernel's argument that leads to memory of another device, unless the job has peer access to that.
func (r *Reader) checkReach(pointer *plan.Pointer, at diag.Pos) {
	a := r.ArrayOf(pointer.Array)
	if a == nil || r.job.Peers == 0 || r.dormant {
		return
	}
	if pointer.View != "" && a.Device != r.onDevice {
		r.Fail(at, "%s is a view on device %d, and this runs on device %d", pointer.View, a.Device, r.onDevice)
		return
	}
	targets := []*plan.Array{a}
	for _, name := range a.Init.Targets() {
		targets = append(targets, r.ArrayOf(name))
	}
	for _, target := range targets {
		if target == nil || target.Device == r.onDevice || target.Memory == device.PinnedMemory {
			continue
		}
		what := target.Name + " is"
		if target != a {
			what = fmt.Sprintf("%s points to %s, which is", a.Name, target.Name)
		}
		switch {
		case !r.job.NeedsPeerAccess:
			r.Fail(at, "%s on device %d, and the kernel runs on device %d", what, target.Device, r.onDevice).
				Hint("give the step `device: %d`, `copy` the buffer, or ask for peer access with `requires: {features: [peer]}`", target.Device)
		case target.Module != "" || target.Memory == device.PoolMemory || target.Memory == device.MappedMemory || target.Memory == device.CompressibleMemory:
			r.Fail(at, "%s on device %d, in memory that peer access does not cover", what, target.Device).
				Hint("it covers no globals, and no `pool`, `mapped` or `compressible` memory")
		default:
			continue
		}
		return
	}
}
