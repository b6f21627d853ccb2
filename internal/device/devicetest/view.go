package devicetest

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

var (
	floats = device.Format{Kind: dtype.F32, Channels: 1}
	ints   = device.Format{Kind: dtype.I32, Channels: 1}
)

// hasTextures checks that a device with none says so.
func (r rig) hasTextures() bool {
	if r.device.Info().Has&device.Textures != 0 {
		return true
	}
	_, err := r.device.NewImageArray(device.ImageLayout{Format: floats, Rank: 1, Extent: device.Dim3{4, 1, 1}})
	r.refused(err, diag.Machine, "textures")
	return false
}

func boxOf(layout device.ImageLayout, extent device.Dim3) device.Box {
	return device.Box{Rank: layout.Rank, Width: extent[0] * int64(layout.Size()), Height: extent[1], Depth: extent[2]}
}

// testImageArrays fills an array, overwrites a part of it, moves that part through a second array, and reads all of the first.
func testImageArrays(r rig) {
	if !r.hasTextures() {
		return
	}
	ways := r.ways()
	for _, layout := range []device.ImageLayout{
		{Format: floats, Rank: 1, Extent: device.Dim3{6, 1, 1}},
		{Format: device.Format{Kind: dtype.U8, Channels: 4}, Rank: 2, Extent: device.Dim3{6, 4, 1}},
		{Format: device.Format{Kind: dtype.F16, Channels: 1}, Rank: 3, Extent: device.Dim3{6, 4, 3}},
		{Format: device.Format{Kind: dtype.I16, Channels: 2}, Rank: 2, Extent: device.Dim3{6, 4, 1}, Layered: true},
		{Format: device.Format{Kind: dtype.U32, Channels: 2}, Rank: 3, Extent: device.Dim3{6, 4, 3}, Layered: true},
	} {
		for _, kind := range plainKinds[:3] {
			for _, w := range ways {
				checkImageArray(w, layout, kind)
			}
		}
	}
	_, err := r.device.NewImageArray(device.ImageLayout{Format: floats, Rank: 2, Extent: device.Dim3{1 << 24, 1, 1}})
	r.refusedByRuntime("a row of 2^24 texels", err)
}

func checkImageArray(w way, layout device.ImageLayout, kind device.Memory) {
	flat := layout
	flat.Layered = false
	image, other := closing(w.device.NewImageArray(layout))(w.rig), closing(w.device.NewImageArray(flat))(w.rig)
	var at device.Dim3
	extent := device.Dim3{1, 1, 1}
	for axis := range layout.Rank {
		at[axis], extent[axis] = 1, 2
	}
	whole, part := boxOf(layout, layout.Extent), boxOf(layout, extent)
	first, patch, back := w.mirror(kind, whole, 64, 5), w.mirror(kind, part, 24, 3), w.mirror(kind, whole, 56, 4)
	read := copyOf(back.Place, device.Place{Image: image}, whole)
	w.run(
		copyOf(device.Place{Image: image}, first.Place, whole),
		copyOf(device.Place{Image: image, At: at}, patch.Place, part),
		copyOf(device.Place{Image: other, At: at}, device.Place{Image: image, At: at}, part),
		copyOf(device.Place{Image: image, At: device.Dim3{4}}, device.Place{Image: other, At: at}, part),
		read,
	)
	for z, y := range whole.Rows() {
		copy(back.row(z, y, whole.Width), first.row(z, y, whole.Width))
	}
	for z, y := range part.Rows() {
		copy(back.row(z+at[2], y+at[1], whole.Width)[layout.Size():], patch.row(z, y, part.Width))
		copy(back.row(z, y, whole.Width)[4*layout.Size():], patch.row(z, y, part.Width))
	}
	w.compare(fmt.Sprintf("%s by %s, of %+v and memory %d", w.named(read), w.name, layout, kind), back)
}

// imageOf returns an array of two dimensions that holds values.
func imageOf[T any](r rig, layout device.ImageLayout, values ...T) device.ImageArray {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	image, from, box := closing(r.device.NewImageArray(layout))(r), r.allocate(int64(len(data))), boxOf(layout, layout.Extent)
	testenv.Must(r, r.queue.CopyIn(from, data))
	testenv.Must(r, r.queue.Enqueue(new(copyOf(device.Place{Image: image}, device.Place{Start: from, Pitch: box.Width}, box))))
	return image
}

func bitsOf(value float32) int32 { return int32(math.Float32bits(value)) }

func testTextures(r rig) {
	if !r.hasTextures() {
		return
	}
	m, out := r.keep(ViewsImage(r, r.device.Info()), device.ViaParams), r.ints(0)
	handle := func(options device.ViewOptions) uint64 { return closing(r.device.NewView(&options))(r).Handle() }
	layout := device.ImageLayout{Format: floats, Rank: 2, Extent: device.Dim3{4, 2, 1}}
	image := imageOf[float32](r, layout, 1, 2, 3, 4, 5, 6, 7, 8)
	pitch := r.device.Info().PitchAlignment
	memory := r.allocate(3 * pitch)
	memory += -memory & device.Pointer(pitch-1)
	r.write(memory, bitsOf(1), bitsOf(2), bitsOf(3), bitsOf(4))
	r.write(memory+device.Pointer(pitch), bitsOf(5), bitsOf(6), bitsOf(7), bitsOf(8))

	for _, test := range []struct {
		device.Sampling
		x, y, want float32
	}{
		{device.Sampling{Addressing: device.Clamp}, 2.5, 1.5, 7},
		{device.Sampling{Addressing: device.Clamp}, 9, -3, 4},
		{device.Sampling{Addressing: device.Border}, 4.5, 0.5, 0},
		{device.Sampling{Addressing: device.Clamp, Linear: true}, 1.25, 1, 3.75},
		{device.Sampling{Addressing: device.Wrap, Normalized: true}, 1.125, 1.75, 5},
		{device.Sampling{Addressing: device.Mirror, Normalized: true}, 1.125, 1.75, 4},
	} {
		for what, options := range map[string]device.ViewOptions{
			"an array": {Image: image}, "pitched memory": {Format: floats, Start: memory, Width: 4, Height: 2, Pitch: pitch},
		} {
			options.Sampling = test.Sampling
			r.launch(m.prepare("sample", device.ViaParams, out, handle(options), test.x, test.y))
			r.expect(fmt.Sprintf("%+v of %s", test, what), out, bitsOf(test.want))
		}
	}

	r.launch(m.prepare("fetch", device.ViaParams, out, handle(device.ViewOptions{Format: ints, Start: memory, Width: 4}), int32(3)))
	r.expect("linear memory", out, bitsOf(4))

	clamped := device.Sampling{Addressing: device.Clamp}
	layout.Layered = true
	layers := handle(device.ViewOptions{Image: imageOf[float32](r, layout, 1, 2, 3, 4, 5, 6, 7, 8), Sampling: clamped})
	r.launch(m.prepare("sample_layer", device.ViaParams, out, layers, float32(1.5), int32(1)))
	r.expect("the second layer", out, bitsOf(6))

	layout.Layered, layout.Kind, clamped.AsFloat = false, dtype.U8, true
	fractions := handle(device.ViewOptions{Image: imageOf[uint8](r, layout, 0, 0, 0, 0, 0, 255, 0, 0), Sampling: clamped})
	r.launch(m.prepare("sample", device.ViaParams, out, fractions, float32(1.5), float32(1.5)))
	r.expect("a byte as a fraction", out, bitsOf(1))
}

func testSurfaces(r rig) {
	if !r.hasTextures() {
		return
	}
	m, out := r.keep(ViewsImage(r, r.device.Info()), device.ViaParams), r.ints(0, 0, 0, 0, 0, 0)
	layout := device.ImageLayout{Format: ints, Rank: 2, Extent: device.Dim3{3, 2, 1}}
	image := imageOf[int32](r, layout, 1, 2, 3, 4, 5, 6)
	surface := closing(r.device.NewView(&device.ViewOptions{Surface: true, Image: image}))(r)
	r.launch(m.prepare("paint", device.ViaParams, surface.Handle(), int32(2), int32(1), int32(-9)))
	testenv.Must(r, r.queue.Enqueue(new(copyOf(device.Place{Start: out, Pitch: 12}, device.Place{Image: image}, boxOf(layout, layout.Extent)))))
	r.expect("after a write to the surface", out, 1, 2, 3, 4, 5, -9)
}
