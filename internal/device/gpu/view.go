package gpu

import (
	"cmp"
	"fmt"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
)

type imageArray struct {
	gpu    *gpu
	own    Array
	layout device.ImageLayout
}

// OwnArray returns an image array as the Driver made it.
func OwnArray(image device.ImageArray) Array { return image.(*imageArray).own }

// ArrayExtent returns an array's size as both runtimes take it: 0 on an axis that it lacks, with any layers as the depth.
func ArrayExtent(layout device.ImageLayout) (width, height, depth int64) {
	var extent device.Dim3
	copy(extent[:], layout.Extent[:layout.Rank])
	if layout.Layered && layout.Rank == 2 {
		return extent[0], 0, extent[1]
	}
	return extent[0], extent[1], extent[2]
}

func (g *gpu) checkFormat(format device.Format) error {
	if err := g.ready(); err != nil {
		return err
	}
	if g.info.Has&device.Textures == 0 {
		return g.lacks("textures, surfaces or image arrays")
	}
	if kind := format.Kind; kind != dtype.F16 && kind != dtype.F32 && (!kind.IsInteger() || kind.Size() > 4) {
		return g.refusal("the texels", fmt.Errorf("it has no format for %s", kind))
	}
	return nil
}

func (g *gpu) NewImageArray(layout device.ImageLayout) (device.ImageArray, error) {
	if err := g.checkFormat(layout.Format); err != nil {
		return nil, err
	}
	own, err := g.driver.NewArray(layout)
	if err != nil {
		return nil, g.explainRequest(err, "the image array", "make an image array")
	}
	return &imageArray{g, own, layout}, nil
}

func (a *imageArray) Layout() device.ImageLayout { return a.layout }

func (a *imageArray) Close() error {
	return a.gpu.explain(cmp.Or(a.gpu.driver.Synchronize(), a.own.Destroy()), "release an image array")
}

type view struct {
	View
	gpu *gpu
}

func (g *gpu) NewView(options *device.ViewOptions) (device.View, error) {
	full := *options
	if full.Image != nil {
		full.Format = full.Image.Layout().Format
	}
	if err := g.checkFormat(full.Format); err != nil {
		return nil, err
	}
	own, err := g.driver.NewView(&full)
	if err != nil {
		return nil, g.explainRequest(err, "the view", "make a view")
	}
	return view{own, g}, nil
}

func (v view) Close() error {
	return v.gpu.explain(cmp.Or(v.gpu.driver.Synchronize(), v.Destroy()), "release a view")
}

func (g *gpu) EncodeTensorMap(m *device.TensorMap) ([]byte, error) {
	mapper, can := g.driver.(device.TensorMapper)
	if !can {
		return nil, g.lacks("tensor maps")
	}
	if err := g.ready(); err != nil {
		return nil, err
	}
	encoded, err := mapper.EncodeTensorMap(m)
	if err != nil {
		return nil, g.explainRequest(err, "the tensor map", "make a tensor map")
	}
	return encoded, nil
}
