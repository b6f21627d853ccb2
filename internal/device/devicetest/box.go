package devicetest

import (
	"bytes"
	"fmt"
	"math/rand/v2"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/testenv"
)

var (
	plainKinds = []device.Memory{device.DeviceMemory, device.PinnedMemory, device.HostMemory, device.PoolMemory}
	boxes      = []device.Box{row(12), {Rank: 2, Width: 12, Height: 3, Depth: 1}, {Rank: 3, Width: 12, Height: 3, Depth: 2}}
)

// mirror is linear memory around a box, and what it should hold. The box ends where the memory does.
type mirror struct {
	device.Place
	base device.Pointer
	want []byte
}

func (r rig) mirror(kind device.Memory, box device.Box, pitch, rows int64) mirror {
	const before = 8
	m := mirror{Place: device.Place{Memory: kind}}
	if box.Rank > 1 {
		m.Pitch = pitch
	}
	if box.Rank > 2 {
		m.Rows = rows
	}
	m.want = make([]byte, before+int64(m.Row(box.Depth-1, box.Height-1))+box.Width)
	m.base = r.memory(int64(len(m.want)), kind)
	m.Start = m.base + before
	r.scramble(m)
	return m
}

// scramble gives the memory bytes that it has not had.
func (r rig) scramble(m mirror) {
	random := rand.New(rand.NewPCG(uint64(m.base), uint64(m.want[0])<<8|uint64(m.want[1])))
	for n := range m.want {
		m.want[n] = byte(random.Uint32())
	}
	testenv.Must(r, r.queue.CopyIn(m.base, m.want))
}

func (m mirror) row(z, y, width int64) []byte { return m.want[m.Row(z, y)-m.base:][:width] }

func (r rig) compare(what string, m mirror) {
	r.Helper()
	got := make([]byte, len(m.want))
	testenv.Must(r, r.queue.CopyOut(got, m.base))
	if !bytes.Equal(got, m.want) {
		r.Errorf("%s:\ngot  %x\nwant %x", what, got, m.want)
	}
}

// named returns an operation's entry point, which it must have.
func (r rig) named(operation device.Operation) string {
	r.Helper()
	name := r.device.EntryPoint(&operation)
	if name == "" {
		r.Errorf("%+v has no entry point", operation)
	}
	return name
}

func testBoxes(r rig) {
	ways := r.ways()
	for _, to := range plainKinds {
		for _, from := range plainKinds {
			r.checkCopies(ways, to, from)
		}
	}
}

func testManagedBoxes(r rig) {
	if r.device.Info().Has&device.Managed == 0 {
		r.Skip("the device has no managed memory")
	}
	ways := r.ways()
	for _, other := range plainKinds {
		r.checkCopies(ways, device.ManagedMemory, other)
		r.checkCopies(ways, other, device.ManagedMemory)
	}
	r.checkFills(ways, device.ManagedMemory)
}

func (r rig) checkCopies(ways []way, toKind, fromKind device.Memory) {
	for _, box := range boxes {
		to, from := r.mirror(toKind, box, 20, 5), r.mirror(fromKind, box, 13, 4)
		for _, w := range ways {
			r.scramble(from)
			operation := copyOf(to.Place, from.Place, box)
			w.run(operation)
			for z, y := range box.Rows() {
				copy(to.row(z, y, box.Width), from.row(z, y, box.Width))
			}
			r.compare(fmt.Sprintf("%s by %s, from memory %d to %d", r.named(operation), w.name, fromKind, toKind), to)
		}
	}
}

func testFills(r rig) {
	ways := r.ways()
	for _, kind := range plainKinds {
		r.checkFills(ways, kind)
	}
}

func (r rig) checkFills(ways []way, kind device.Memory) {
	for _, box := range boxes {
		for _, pitch := range []int64{20, box.Width} { // the second leaves a gap only between slices
			to := r.mirror(kind, box, pitch, 5)
			for _, w := range ways {
				for _, size := range []int{1, 2, 4} {
					r.scramble(to)
					operation := device.Operation{Fill: &device.Fill{To: to.Place, Box: box, Pattern: 0xf1e2d3c4 >> (32 - 8*size), Size: size}}
					w.run(operation)
					for z, y := range box.Rows() {
						operation.Fill.Apply(to.row(z, y, box.Width))
					}
					r.compare(fmt.Sprintf("%s by %s, of rank %d and size %d in memory %d", r.named(operation), w.name, box.Rank, size, kind), to)
				}
			}
		}
	}
}
