package cpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
)

func (h *host) EntryPoint(o *device.Operation) string {
	switch {
	case o.Copy != nil:
		return fmt.Sprintf("a %dD copy", o.Copy.Rank)
	case o.Fill != nil:
		return fmt.Sprintf("a %dD memset", o.Fill.Rank)
	}
	return "a host function"
}

// submit does work now, and looks for a race with what is unordered beside it; or else adds it to the stream's capture.
func (h *host) submit(s *stream, w work) error {
	if h.fault != nil {
		return h.fault
	}
	if s.capture != nil {
		s.tails = []*node{s.capture.add(w, s.tails)}
		return nil
	}
	touches, err := w.run()
	if err != nil || !h.order.watching {
		return err
	}
	done := newOperation(w.name, append(touches, h.takeTouches()...))
	h.order.catchUp(s)
	h.checkAgainst(done, s.clock, "put them on one stream, or make the later one wait: with `after` in a job, and with an event in a library")
	h.order.add(s, done)
	return h.fault
}

func (h *host) workOf(written *device.Operation) work {
	o := *written
	w := work{name: cmp.Or(o.Name, "an operation")}
	switch {
	case o.Launch != nil:
		launch := *o.Launch
		launch.Args = slices.Clone(launch.Args)
		w.run = func() ([]touch, error) { return nil, h.launch(&launch) }
	case o.Copy != nil:
		box := *o.Copy
		w.run = func() ([]touch, error) { return h.copyBox(box) }
	case o.Fill != nil:
		box := *o.Fill
		w.run = func() ([]touch, error) { return h.fillBox(&box) }
	default:
		w.run = func() ([]touch, error) {
			o.Callback()
			return nil, nil
		}
	}
	return w
}

// row returns a row of a box, and notes the access if the sanitizer is watching.
func (h *host) row(start device.Pointer, width int64, how act, touches *[]touch) ([]byte, error) {
	if h.order.watching {
		*touches = append(*touches, touch{start: uint64(start), end: uint64(start) + uint64(width), act: how})
	}
	return h.memory.bytes(start, width)
}

func (h *host) copyBox(c device.Copy) (touches []touch, _ error) {
	to, from := linear(c.To), linear(c.From)
	for z, y := range c.Rows() {
		source, err := h.row(from.Row(z, y), c.Width, reads, &touches)
		if err != nil {
			return nil, err
		}
		target, err := h.row(to.Row(z, y), c.Width, writes, &touches)
		if err != nil {
			return nil, err
		}
		copy(target, source)
	}
	return touches, nil
}

func (h *host) fillBox(f *device.Fill) (touches []touch, _ error) {
	for z, y := range f.Rows() {
		target, err := h.row(f.To.Row(z, y), f.Width, writes, &touches)
		if err != nil {
			return nil, err
		}
		f.Apply(target)
	}
	return touches, nil
}
