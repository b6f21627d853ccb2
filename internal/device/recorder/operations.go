package recorder

import (
	"errors"
	"fmt"

	"github.com/gpujob/gpujob/internal/device"
)

// Enqueue queues an operation.
func (d *Device) Enqueue(o *device.Operation) error {
	if o.Launch != nil {
		return d.Launch(o.Launch)
	}
	d.record(d.EntryPoint(o))
	return d.enqueue(func() error {
		switch {
		case o.Copy != nil:
			for z, y := range o.Copy.Rows() {
				copy(d.at(o.Copy.To.Row(z, y))[:o.Copy.Width], d.at(o.Copy.From.Row(z, y))[:o.Copy.Width])
			}
		case o.Fill != nil:
			for z, y := range o.Fill.Rows() {
				o.Fill.Apply(d.at(o.Fill.To.Row(z, y))[:o.Fill.Width])
			}
		default:
			o.Callback()
		}
		return nil
	})
}

// EntryPoint is also the operation's entry in the log, such as "copy 2D".
func (d *Device) EntryPoint(o *device.Operation) string {
	switch {
	case o.Copy != nil:
		return fmt.Sprintf("copy %dD", o.Copy.Rank)
	case o.Fill != nil:
		return fmt.Sprintf("fill %dD", o.Fill.Rank)
	}
	return "callback"
}

// graph does its work again at each launch.
type graph struct {
	device  *Device
	enqueue func() error
}

// NewGraph returns a graph that logs "build", "clone", "capture" and "graph".
func (d *Device) NewGraph() (device.Graph, error) { return &graph{device: d}, nil }

func (g *graph) Build(nodes []device.Node) error {
	g.device.record("build")
	g.enqueue = func() (err error) {
		for _, node := range nodes {
			err = errors.Join(err, g.device.Enqueue(&node.Operation))
		}
		return err
	}
	return nil
}

func (g *graph) BuildClone(nodes []device.Node) error {
	defer g.device.record("clone")
	return g.Build(nodes)
}

func (g *graph) Capture(_ device.Queue, enqueue func() error) error {
	g.device.record("capture")
	g.enqueue = enqueue
	return nil
}

func (g *graph) Launch(device.Queue) error {
	g.device.record("graph")
	return g.enqueue()
}

func (g *graph) Close() error { return nil }

// NewImageArray fails, as the device has no textures.
func (d *Device) NewImageArray(device.ImageLayout) (device.ImageArray, error) {
	return nil, errors.ErrUnsupported
}

// NewView fails likewise.
func (d *Device) NewView(*device.ViewOptions) (device.View, error) { return nil, errors.ErrUnsupported }
