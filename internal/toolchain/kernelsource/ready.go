package kernelsource

import (
	"slices"
	"strings"
)

// isReady reports whether all that d depends on is kept.
func (r *search) isReady(d *declaration) bool {
	owners := r.owners(d)
	switch {
	case d.parent != nil && !d.parent.kept, d.kind == instantiation:
		return false
	case d.outOfSight && !r.isFoundByArguments(d), r.takesAbsentClass(d), r.extendsHostLibrary(d):
		return false
	case d.kind == function && d.parent == nil && len(owners) == 0 && r.rivalsPlatform(d) && !r.canDeduce(d):
		return false
	case len(owners) > 0 && !slices.ContainsFunc(owners, isKept):
		return false
	case len(owners) > 0 && !slices.ContainsFunc(r.byName[d.name()], func(member *declaration) bool {
		return member.kept && !member.bodiless && slices.Contains(owners, member.parent) && member.isHostFunction() == d.isHostFunction()
	}):
		return false
	case d.isHostFunction():
		return len(owners) > 0 || d.virtual || r.isEmptyConstructor(d) ||
			d.namedAsAny && !d.isConstructor() && (d.parent != nil || !isBuiltIn(d.name())) && !r.hasDeviceTwin(d)
	case d.isHostVariable() && !d.constant && !d.constexpr:
		return d.namedAsAny
	case d.specialisation:
		return r.canApply(d)
	case d.isCalledUnnamed() && !d.named && d.parent == nil && len(owners) == 0:
		return r.isFoundByArguments(d) && r.canApply(d)
	}
	return true
}

// isFoundByArguments reports whether a call that does not name a function's namespace could lead to it. Where kept code
// looks into that namespace at all, it may have a class that a library declares there.
func (r *search) isFoundByArguments(d *declaration) bool {
	path := r.visiblePath(d)
	isNear := len(path) == 0 || slices.ContainsFunc(r.classesIn[strings.Join(path, "::")], isKept)
	for _, v := range r.views {
		isNear = isNear || v.isUsed && v.seesInto(path)
	}
	return isNear && r.canDeduce(d)
}

// rivalsPlatform reports whether d adds an overload to a function that every device has, whose name thus exists without it.
func (r *search) rivalsPlatform(d *declaration) bool {
	return isBuiltIn(d.name()) || slices.Equal(d.scope, []string{"std"})
}

// canDeduce is false for a function that takes a class template of which kept code has no instance.
func (r *search) canDeduce(d *declaration) bool {
	can := true
	d.eachClassTemplate(d.params, func(m mention, at int, deduced bool) {
		m.from = r.viewOf(m, d, at)
		can = can && (!deduced || r.canOccur(m, false))
	})
	return can
}

// takesAbsentClass reports whether d is a function that takes, or converts to, a class from a header that was left out.
// No kernel that compiles has such a value.
func (r *search) takesAbsentClass(d *declaration) bool {
	if d.kind != function || d.global || len(d.declarators) == 0 {
		return false
	}
	absent := false
	note := func(m mention, _ int, _ bool) { absent = absent || m.scope != "" && r.absentHeader(m) != "" }
	d.eachClassTemplate(d.params, note)
	d.eachClassTemplate(span{d.nameIndex() + 1, d.params.lo - 1}, note)
	return absent
}

// eachClassTemplate visits the outermost template in each of a list of types that is an instance of one, and says whether
// its arguments are deduced.
func (d *declaration) eachClassTemplate(list span, visit func(m mention, at int, deduced bool)) {
	s := d.in
	for _, item := range s.split(list) {
		_, end := s.parameterName(item)
		at := item.lo
		for at < end && s.text(at+1) != "<" {
			at = s.after(at)
		}
		if at >= end || !s.isName(at) || s.text(s.afterAngles(at+1)) == "::" || strings.HasSuffix(s.text(at), "_t") || d.isTemplateParameter(s.text(at)) {
			continue
		}
		m := mention{name: s.text(at)}
		if s.text(at-1) == "::" && s.isName(at-2) {
			m.scope = s.text(at - 2)
		}
		isParameter := func(t token) bool {
			return t.kind == word && classify(t.text) == plainName && d.isTemplateParameter(t.text)
		}
		visit(m, at, end == item.hi && slices.ContainsFunc(s.tokens[at:s.afterAngles(at+1)], isParameter))
	}
}

// extendsHostLibrary reports whether d specialises a template such as std::hash.
func (r *search) extendsHostLibrary(d *declaration) bool {
	path := append(d.path(), d.name())
	return d.specialisation && d.parent == nil && len(path) > 1 && path[0] == "std" &&
		(listed(hostNames, path[1]) || r.absentHeader(mention{name: path[1], scope: "std"}) != "")
}

// isEmptyConstructor reports whether d is the `Point() {}` or `~Point() {}` that lets a class be a __constant__ or
// __shared__ variable.
func (r *search) isEmptyConstructor(d *declaration) bool {
	return d.parent != nil && d.isConstructor() && d.signature() == "()" && d.body == span{d.head().hi, d.head().hi + 2} &&
		!slices.ContainsFunc(d.parent.members, func(other *declaration) bool {
			return other.isConstructor() && other.symbol() == d.symbol() && !other.isHostFunction() && other.takesNoArguments()
		})
}

func (d *declaration) takesNoArguments() bool {
	if d.params.isEmpty() || d.in.text(d.params.lo) == "void" && d.params.hi == d.params.lo+1 {
		return true
	}
	first := d.in.split(d.params)[0]
	_, end := d.in.parameterName(first)
	return end < first.hi
}

func (r *search) hasDeviceTwin(d *declaration) bool {
	return slices.ContainsFunc(r.byName[d.name()], func(other *declaration) bool {
		return other.kind == function && other.device && slices.Equal(other.path(), d.path()) &&
			other.symbol() == d.symbol() && other.signature() == d.signature() && other.isConstMember() == d.isConstMember()
	})
}

// canApply reports whether kept code can have the types that an operator or a specialisation is for.
func (r *search) canApply(d *declaration) bool {
	s, part := d.in, d.params
	if d.specialisation && !d.arguments.isEmpty() {
		part = span{d.arguments.lo + 1, d.arguments.hi}
	}
	applies, nestedTo := true, 0
	d.eachMention(part, func(m mention, at int) {
		if at < nestedTo || m.unevaluated { // in `enable_if_t<!is_same_v<T, Absent>>` a type need not occur
			return
		}
		nestedTo, m.from = at+1, r.viewOf(m, d, at)
		if s.text(nestedTo) == "<" {
			nestedTo = s.afterAngles(nestedTo)
		}
		if s.text(nestedTo) != "::" && !d.isTemplateParameter(m.name) {
			// No conversion is tried for a parameter whose template arguments are deduced.
			deduced := slices.ContainsFunc(s.tokens[at:nestedTo], func(t token) bool { return t.kind == word && d.isTemplateParameter(t.text) })
			applies = applies && !r.isHostLibrary(m) && (m.scope == "" || r.absentHeader(m) == "") && r.canOccur(m, !d.specialisation && !deduced)
		}
	})
	return applies
}

// canOccur is false for the name of a class or an enum of which kept code has no value.
func (r *search) canOccur(m mention, byConversion bool) bool {
	if _, isNamespace := r.namespaces[m.scope]; m.scope != "" && !isNamespace && len(r.byName[m.scope]) == 0 {
		return true // it is a library's
	}
	declared := r.candidates(m)
	records := slices.DeleteFunc(r.records(m.name), func(d *declaration) bool { return !slices.Contains(declared, d) })
	return len(records) == 0 ||
		slices.ContainsFunc(declared, func(d *declaration) bool {
			return (d.kind == alias || d.kind == variable && !d.isField()) && (d.parent == nil || d.parent.kept)
		}) ||
		slices.ContainsFunc(records, func(d *declaration) bool {
			return d.kept || byConversion && slices.ContainsFunc(d.members, (*declaration).converts)
		})
}

func (d *declaration) isTemplateParameter(name string) bool {
	return slices.ContainsFunc(d.in.tokens[d.template.lo:d.template.hi], func(t token) bool { return t.text == name })
}

// converts reports whether d is a constructor that can turn another type into its class.
func (d *declaration) converts() bool {
	return d.isConstructor() && !d.isHostFunction() && !d.explicit && !d.params.isEmpty()
}

// mayGoUnused reports whether d is a function that the compiler might not choose, and that can be declared deleted.
func (r *search) mayGoUnused(d *declaration) bool {
	if d.kind != function || d.body.isEmpty() || d.virtual || d.isConstructor() || d.name() == operatorName && len(d.qualifier) > 0 {
		return false
	}
	if d.name() == operatorName {
		return true
	}
	rivals := 0
	for _, other := range r.byName[d.name()] {
		if other.kind == function && !other.isHostFunction() && !other.in.isSide {
			if other.body.isEmpty() && other.signature() == d.signature() {
				return false
			}
			rivals++
		}
	}
	return rivals > 1
}

func (r *search) hasDeviceNamesake(d *declaration) bool {
	return slices.ContainsFunc(r.byName[d.name()], func(other *declaration) bool {
		return other.kind == function && other.device && slices.Equal(other.path(), d.path())
	})
}
