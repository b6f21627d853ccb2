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
	result, err := l.Start(function, args)
	fault := l.image.host.Queue().Wait()
	return result, cmp.Or(fault, err)
}

func (l *library) Start(function string, args []device.Scalar) (int32, error) {
	h, m := l.image.host, l.image.model
	if h.fault != nil {
		return 0, h.fault
	}
	m.asked.Store(h)
	if l.image.Sanitized {
		m.setBuffers(h.memory.regions(h.buffers), h.memory.outputs(h.buffers))
		h.beginWatching()
	} else {
		m.setBuffers(h.memory.regions(nil), nil)
	}
	result, err := l.Library.Call(function, args)
	h.locked(h.checkHost)
	if h.fault == nil {
		_ = h.collectFault(m, h.buffers) // it becomes the device's
	}
	return result, cmp.Or(h.fault, err)
}

func (l *library) Callback(function string, args []device.Scalar) (int32, error) {
	l.image.model.setBuffers(l.image.host.memory.regions(l.image.host.buffers), nil)
	return l.Library.Callback(function, args)
}

func (l *library) Close() error {
	defer l.image.discardCopy()
	released := l.image.release()
	closed := l.Library.Close()
	return cmp.Or(released, closed)
}
