package gpu

import (
	"errors"

	"github.com/gpujob/gpujob/internal/device"
)

func (g *gpu) NewGraph() (device.Graph, error)                  { return nil, errors.ErrUnsupported }
func (g *gpu) EntryPoint(*device.Operation) string              { return "" }
func (q *queue) Enqueue(*device.Operation) error                { return errors.ErrUnsupported }
func (q *queue) Handle() uint64                                 { return 0 }
func (g *gpu) NewView(*device.ViewOptions) (device.View, error) { return nil, errors.ErrUnsupported }
func (g *gpu) NewImageArray(device.ImageLayout) (device.ImageArray, error) {
	return nil, errors.ErrUnsupported
}
func (l library) Start(string, []device.Scalar) (int32, error) { return 0, errors.ErrUnsupported }
