package cpu

import (
	"cmp"
	"errors"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/internal/device/hostlib"
)

// library is a library that hostcc built, whose kernels the runtime runs.
type library struct {
	*hostlib.Library
	image *image
}

func (h *host) OpenLibrary(built *device.Image) (device.Library, error) {
	// One that came built stays where it lies, to find its neighbours through $ORIGIN.
	loaded, err := h.load(built.Path, built.Compiler != "")
	if errors.Is(err, manifest.ErrAbsent) {
		plain, err := hostlib.Open(built.Path)
		if err != nil {
			return nil, err
		}
		return plain, nil
	}
	if err != nil {
		return nil, err
	}
	opened, err := hostlib.Open(loaded.path)
	if err != nil {
		_ = loaded.close() // err is the cause
		return nil, err
	}
	return &library{opened, loaded}, nil
}

func (l *library) Call(function string, args []device.Scalar) (int32, error) {
	h, m := l.image.host, l.image.model
	if h.fault != nil {
		return 0, h.fault
	}
	m.setBuffers(h.memory.regions(nil), nil)
	result, err := l.Library.Call(function, args)
	fault := h.collectFault(m, nil)
	return result, cmp.Or(fault, err)
}

func (l *library) Close() error {
	defer l.image.discardCopy()
	released := l.image.release()
	closed := l.Library.Close()
	return cmp.Or(released, closed)
}
