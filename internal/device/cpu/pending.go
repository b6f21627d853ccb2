package cpu

import (
	"errors"

	"github.com/gpujob/gpujob/internal/device"
)

func (h *host) NewGraph() (device.Graph, error)                  { return nil, errors.ErrUnsupported }
func (h *host) EntryPoint(*device.Operation) string              { return "" }
func (q queue) Enqueue(*device.Operation) error                  { return errors.ErrUnsupported }
func (q queue) Handle() uint64                                   { return 0 }
func (h *host) NewView(*device.ViewOptions) (device.View, error) { return nil, errors.ErrUnsupported }
func (h *host) NewImageArray(device.ImageLayout) (device.ImageArray, error) {
	return nil, errors.ErrUnsupported
}
func (k *kernel) Resident(*device.Launch) (int64, error) { return 0, errors.ErrUnsupported }
