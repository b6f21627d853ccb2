package cpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/result"
)

// operation is work that has been done, and the bytes that it accessed.
type operation struct {
	name      string
	footprint [updates + 1][]touch // by act, in the order of their starts
}

func newOperation(name string, touches []touch) *operation {
	o := &operation{name: name}
	slices.SortFunc(touches, func(a, b touch) int { return cmp.Compare(a.start, b.start) })
	for _, t := range touches {
		if t.start < t.end {
			o.footprint[t.act] = append(o.footprint[t.act], t)
		}
	}
	return o
}

// conflict finds two touches of the same bytes, unless both only read or both are atomic.
func (o *operation) conflict(other *operation) (own, others touch, found bool) {
	for _, acts := range [][2]act{{writes, writes}, {writes, reads}, {reads, writes}, {writes, updates}, {updates, writes}, {reads, updates}, {updates, reads}} {
		for a, b := o.footprint[acts[0]], other.footprint[acts[1]]; len(a) > 0 && len(b) > 0; {
			switch {
			case a[0].end <= b[0].start:
				a = a[1:]
			case b[0].end <= a[0].start:
				b = b[1:]
			default:
				return a[0], b[0], true
			}
		}
	}
	return touch{}, touch{}, false
}

// beginWatching has the sanitizer note what is accessed from now until the host next waits for the whole device.
func (h *host) beginWatching() {
	h.order.watching = h.sanitizes || h.sanitizer != nil
	if h.sanitizer != nil {
		h.sanitizer.call("gpujob_watch", 1)
	}
}

// endWatching reports the fault that was put off, as no race has explained it.
func (h *host) endWatching() {
	h.order.waitForAll()
	if h.order.watching && h.sanitizer != nil {
		h.sanitizer.call("gpujob_watch", 0)
		h.sanitizer.call("gpujob_raise_postponed")
		if race := h.fault; h.collectFault(h.sanitizer, h.buffers) != nil {
			h.fault = cmp.Or(race, h.fault)
		}
	}
	h.order.watching = false
}

func (h *host) takeTouches() []touch {
	if h.sanitizer == nil || !h.order.watching {
		return nil
	}
	return h.sanitizer.takeTouches()
}

// checkHost holds what a library's own code has just accessed to the work that it has not waited for.
func (h *host) checkHost() {
	if touches := h.takeTouches(); touches != nil {
		h.checkAgainst(newOperation("the library's host code", touches), h.order.host, "wait for the stream or the device first")
	}
}

func (h *host) checkAgainst(later *operation, now clock, hint string) {
	for _, earlier := range h.order.unordered(now) {
		first, second, found := earlier.conflict(later)
		if !found || h.fault != nil {
			continue
		}
		r := report{fault: &fault{kind: race, address: max(first.start, second.start)}, buffers: h.buffers, manifest: &manifest.Manifest{}}
		for loaded := range h.images {
			if r.address-loaded.base < loaded.End {
				r.module, r.manifest = loaded.base, &loaded.Manifest
			}
		}
		h.fault = failure("data race between streams on %s: nothing orders the %s, and the %s", r.target(), h.describe(earlier, first), h.describe(later, second)).
			WithCode(result.CodeDataRace).WithHint("%s", hint)
	}
}

func (h *host) describe(o *operation, t touch) string {
	text := fmt.Sprintf("%s by %s", t.act, o.name)
	if t.module == 0 {
		return text
	}
	if pos, found := h.sanitizer.linesOf(t.module).usersPlace(t.pc - t.module); found {
		pos.Column = 0
		text += " at " + pos.String()
	}
	return text
}
