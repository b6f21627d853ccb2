package kernelsource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
)

// A host function cannot run, but that it is declared has a meaning: it keeps the compiler from making a constructor
// or an assignment of its own, it shows in type traits, and it can be the overload that a call chooses. So wherever
// kept code could tell, it stays without its body, and a kernel that calls it fails to build.

// leftOutType is for the parameter of a constructor whose own cannot be spelt on a device. Nothing converts to it.
const leftOutType = "gpujob_left_out"

// declareHostFunctions keeps the declarations of the host functions that kept code could notice.
func (r *search) declareHostFunctions() {
	for changed := true; changed && r.feature == nil; {
		changed = false
		for n, d := range r.declarations {
			if d.isConstructor() && d.parent != nil && d.parent.kept && r.takesAbsentClass(d) {
				d.standIn = d.constructorStandIn(n)
			}
			if d.kept || d.standIn != "" || !r.isNoticed(d) {
				continue
			}
			r.declare(d, n)
			changed = changed || d.kept
		}
	}
}

// isNoticed reports whether leaving out a host function could change what kept code means.
func (r *search) isNoticed(d *declaration) bool {
	switch {
	case d.kind != function || len(d.qualifier) > 0 || d.specialisation || d.parent != nil && !d.parent.kept || len(d.declarators) == 0:
		return false
	case !d.isHostFunction():
		return d.decided && d.mayBeForHost()
	case d.outOfSight && !r.isFoundByArguments(d):
		return false
	case d.parent != nil:
		return (d.named || d.isCalledUnnamed()) && !r.hasDeviceTwin(d)
	case d.name() == operatorName:
		return r.takesKeptClass(d) && !r.hasDeviceTwin(d)
	}
	// AMD's compiler passes over a host overload. NVIDIA's chooses it, and then refuses the call.
	rivals := d.named && r.platform.Kind == device.CUDA && r.hasDeviceNamesake(d)
	return (d.namedAsAny || rivals) && !isBuiltIn(d.name()) && !r.hasDeviceTwin(d)
}

func (r *search) takesKeptClass(d *declaration) bool {
	return slices.ContainsFunc(d.in.tokens[d.params.lo:d.params.hi], func(t token) bool {
		return t.kind == word && slices.ContainsFunc(r.records(t.text), isKept)
	})
}

// declare keeps a host function without its body. If even that needs the host, it keeps what the class owes to it.
// The number makes a stand-in unlike any other.
func (r *search) declare(d *declaration, number int) {
	keep := func() {
		r.set(d, func(s *reach) { s.bodiless = true })
		r.keep(d)
	}
	onlyShapesClass := d.virtual && !d.named && !d.isConstructor() // a table of virtual functions would need its body
	if !onlyShapesClass && !d.malformed && r.namesDeviceTypes(d, d.head(), 0) {
		r.try(true, keep)
	}
	switch {
	case d.kept || d.parent == nil:
	case d.isDestructor():
		d.standIn = "~" + d.name() + "();"
		if d.virtual {
			d.standIn = "virtual " + d.standIn
		}
	case d.copies() || d.probed && !d.isConstructor():
		keep() // nothing can stand in for it, so the compiler must take it or refuse it
		r.settle(0)
	case d.isConstructor():
		d.standIn = d.constructorStandIn(number)
	case d.virtual:
		d.standIn = fmt.Sprintf("__host__ __device__ virtual void %s_%d() {}", leftOutType, number)
	}
}

func (d *declaration) constructorStandIn(number int) string {
	return fmt.Sprintf("%s(::%s<%d>&);", d.name(), leftOutType, number)
}

// copies reports whether d is a constructor or an assignment that takes only its own class.
func (d *declaration) copies() bool {
	if !d.isConstructor() && d.symbol() != "operator=" {
		return false
	}
	parameters := d.in.parameters(d.params)
	if len(parameters) == 0 || len(parameters) > 1 && parameters[1].Default == "" {
		return false
	}
	outermost, _, _ := strings.Cut(parameters[0].Type, "<")
	return slices.ContainsFunc(lexAll(outermost), func(t token) bool { return t.text == d.parent.tag })
}

// namesDeviceTypes reports whether a device's compiler will know every name in part of d.
func (r *search) namesDeviceTypes(d *declaration, part span, depth int) bool {
	const deepest = 6
	known := depth < deepest
	d.eachMention(part, func(m mention, _ int) {
		for around := d; around != nil; around = around.parent {
			if around.isTemplateParameter(m.name) || around.tag == m.name {
				return
			}
		}
		_, isNamespace := r.namespaces[m.name]
		if !known || isNamespace || m.member {
			return
		}
		declared := r.candidates(m)
		if len(declared) == 0 {
			known = isCommonName(m.name)
			return
		}
		known = slices.ContainsFunc(declared, isKept) || !slices.ContainsFunc(declared, func(other *declaration) bool {
			return !other.isConstructor() && !r.isPlainData(other, depth+1)
		})
	})
	return known
}

// isPlainData reports whether d is a type or a constant that can be kept at no risk.
func (r *search) isPlainData(d *declaration, depth int) bool {
	if d.kind == function || d.malformed || d.in.isSide {
		return false
	}
	if d.enum {
		return true
	}
	return !slices.ContainsFunc(d.parts(), func(part span) bool { return !r.namesDeviceTypes(d, part, depth) }) &&
		!slices.ContainsFunc(d.members, func(member *declaration) bool {
			return member.kind != fixture && !member.isHostFunction() && !r.isPlainData(member, depth)
		})
}

// dropEmptyUsings leaves out each using-declaration of something of the source's own that is not kept.
func (r *search) dropEmptyUsings() {
	for _, using := range r.declarations {
		if using.kind != usingName || !using.kept || len(using.names) != 1 {
			continue
		}
		from := using.in.qualifierOf(using.nameIndex())
		if isBuiltIn(using.name()) && (len(from) == 0 || from[0] == "std") {
			continue
		}
		declared, kept := false, false
		for _, d := range r.byName[using.name()] {
			if d == using {
				break
			}
			path := r.visiblePath(d)
			if len(path) >= len(from) && slices.Equal(path[len(path)-len(from):], from) && d.symbol() == using.symbol() {
				declared, kept = true, kept || d.kept && !d.in.isSide || d.isConstructor()
			}
		}
		using.kept = kept || !declared || using.symbol() == "operator=" // every class has one of those
	}
}
