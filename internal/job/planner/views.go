package planner

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

const aView = "a view"

func (r *arrayReader) planViews() {
	layered := map[string]bool{} // by buffer
	for _, entry := range r.root.Get("views").Pairs() {
		name, ok := r.Name(entry.Key)
		if !ok || !r.declare(name, aView) {
			continue
		}
		if view := r.view(name, entry, layered); view != nil {
			r.job.Views = append(r.job.Views, view)
		} else {
			r.refusedNames = append(r.refusedNames, name.Text)
		}
	}
}

func (r *arrayReader) viewNamed(name string) *plan.View {
	if n := slices.IndexFunc(r.job.Views, func(view *plan.View) bool { return view.Name == name }); n >= 0 {
		return r.job.Views[n]
	}
	return nil
}

func (r *arrayReader) view(name plan.Name, entry yamldoc.Entry, layered map[string]bool) *plan.View {
	keys := entry.Value
	if !r.Is(keys, yamldoc.Mapping) {
		return nil
	}
	kind := r.AtMostOne(keys, "declare a view for each", "texture", "surface", "tensor_map")
	if kind.Key == nil {
		r.Needs(entry, "`texture`, `surface` or `tensor_map`", "for example, {texture: image}")
		return nil
	}
	buffer, ok := r.ArrayNamed(kind.Value)
	a := r.ArrayOf(buffer.Text)
	if !ok || a == nil {
		return nil
	}
	if kind.Key.Text == "tensor_map" {
		return r.tensorMap(name, entry, a)
	}
	r.onlyBeside(keys, "box", "tensor_map")
	r.onlyBeside(keys, "swizzle", "tensor_map")
	r.Uses(device.Textures, kind.Key.Pos())
	view := &plan.View{Name: name.Text, Pos: name.Pos, Buffer: a.Name, Surface: kind.Key.Text == "surface"}
	isLayered := r.Flag(keys.Find("layered"), false)
	switch earlier, seen := layered[a.Name]; {
	case a.Image == nil && (view.Surface || isLayered):
		r.Fail(buffer.Pos, "a surface or a layered texture needs `memory: array` on %s", a.Name)
	case a.Image == nil && (a.Module != "" || a.Memory == device.HostMemory || a.Shape.Count() == 0):
		r.Fail(buffer.Pos, "a texture needs a buffer that kernels can reach, and that is not empty")
	case a.Image == nil && a.Strides != nil && (len(a.Shape) != 2 || a.Strides[1] != 1):
		r.Fail(buffer.Pos, "a texture of a buffer with gaps needs two axes and a `pitch`").Hint("or give %s `memory: array`", a.Name)
	case a.Image == nil:
		view.Format = r.texelFormat(a, buffer.Pos)
	case isLayered && len(a.Shape) < 2:
		r.Fail(buffer.Pos, "a layered view takes the first axis for the layer, and %s has only one", a.Name)
	case seen && earlier != isLayered:
		r.Fail(buffer.Pos, "the views of %s must all be layered, or none", a.Name)
	default:
		view.Format, a.Image.Layered, layered[a.Name] = a.Image.Format, isLayered, isLayered
	}
	for _, key := range []string{"filter", "address", "normalized", "as_float"} {
		isLinear := a.Image == nil && a.Strides == nil
		if entry := keys.Find(key); entry.Key != nil && view.Surface {
			r.Fail(entry.Key.Pos(), "a surface has no `%s`", key)
		} else if entry.Key != nil && isLinear && key != "as_float" {
			r.Fail(entry.Key.Pos(), "a texture of linear memory has no `%s`: tex1Dfetch takes an index", key).
				Hint("give %s `memory: array`, or a `pitch`", a.Name)
		}
	}
	view.Sampling = r.sampling(keys, view.Format)
	return view
}

// sampling refuses the modes that the runtimes would silently replace with others.
func (r *arrayReader) sampling(keys *node, format device.Format) device.Sampling {
	filter, _ := r.Choice(keys.Find("filter"), "point", "linear")
	address, _ := r.Choice(keys.Find("address"), "clamp", "border", "wrap", "mirror")
	s := device.Sampling{
		Linear:     filter == "linear",
		Addressing: map[string]device.Addressing{"clamp": device.Clamp, "border": device.Border, "wrap": device.Wrap, "mirror": device.Mirror}[address],
		Normalized: r.Flag(keys.Find("normalized"), false), AsFloat: r.Flag(keys.Find("as_float"), false),
	}
	switch {
	case format.Channels == 0:
	case s.AsFloat && (!format.Kind.IsInteger() || format.Kind.Size() > 2):
		r.Fail(keys.Get("as_float").Pos(), "`as_float` is for integers of 8 or 16 bits, not %s", format.Kind)
	case s.Linear && format.Kind.IsInteger() && !s.AsFloat:
		r.Fail(keys.Get("filter").Pos(), "`filter: linear` gives floats, and the texels are %s", format.Kind).Hint("add `as_float: true`")
	case !s.Normalized && (s.Addressing == device.Wrap || s.Addressing == device.Mirror):
		r.Fail(keys.Get("address").Pos(), "`address: %s` needs `normalized: true`", address).
			Hint("without that the hardware clamps, so `address: clamp` does what such a program does")
	}
	return s
}
