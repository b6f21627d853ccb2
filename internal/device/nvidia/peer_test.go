package nvidia

import (
	"bytes"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/testenv"
)

// A machine with one GPU has it stand for both, which still takes the driver's calls for peers.
func TestABoxIsCopiedBetweenDevices(t *testing.T) {
	library, found, err := start(device.Options{}, 0, "")
	if err != nil && !Present() {
		t.Skip(err)
	}
	testenv.Must(t, err)
	infos, drivers := make([]device.Info, 2), make([]gpu.Driver, 2)
	for n := range infos {
		infos[n], err = describe(library, found[n%len(found)], n)
		testenv.Must(t, err)
		drivers[n] = &driver{device: found[n%len(found)]}
	}
	devices, err := gpu.OpenGroup(infos, drivers, device.Options{})
	testenv.Must(t, err)
	var memory [2]device.Pointer
	for n, text := range []string{"abcdefgh", "........"} {
		defer devices[n].Close()
		memory[n], err = devices[n].Allocate(8, device.DeviceMemory)
		testenv.Must(t, err)
		testenv.Must(t, devices[n].Queue().CopyIn(memory[n], []byte(text)))
	}
	testenv.Must(t, devices[0].Queue().Enqueue(&device.Operation{Copy: &device.Copy{
		To:   device.Place{Start: memory[1] + 1, Pitch: 4, Peer: devices[1]},
		From: device.Place{Start: memory[0], Pitch: 3}, Box: device.Box{Rank: 2, Width: 2, Height: 2, Depth: 1},
	}}))
	testenv.Must(t, devices[0].Queue().Wait())
	got := make([]byte, 8)
	if testenv.Must(t, devices[1].Queue().CopyOut(got, memory[1])); !bytes.Equal(got, []byte(".ab..de.")) {
		t.Errorf("the other device has %q", got)
	}
	if free, err := devices[1].FreeMemory(); err != nil || free <= 0 || free >= infos[1].Memory {
		t.Errorf("%d of %d bytes are free: %v", free, infos[1].Memory, err)
	}
}
