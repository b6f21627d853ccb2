package kernelsource

import "slices"

// isReady reports whether all that d depends on is kept.
func (r *search) isReady(d *declaration) bool {
	owners := r.owners(d)
	switch {
	case d.parent != nil && !d.parent.kept, d.kind == instantiation:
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
	case d.isHostVariable():
		return d.constant || d.constexpr || d.namedAsAny
	case d.specialisation || d.name() == operatorName && d.parent == nil && len(owners) == 0:
		return r.canApply(d)
	}
	return true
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
		nestedTo = at + 1
		if s.text(nestedTo) == "<" {
			nestedTo = s.afterAngles(nestedTo)
		}
		if s.text(nestedTo) != "::" && !d.isTemplateParameter(m.name) {
			// No conversion is tried for a parameter whose template arguments are deduced.
			deduced := slices.ContainsFunc(s.tokens[at:nestedTo], func(t token) bool { return t.kind == word && d.isTemplateParameter(t.text) })
			applies = applies && !r.isHostLibrary(m) && r.canOccur(m.name, !d.specialisation && !deduced)
		}
	})
	return applies
}

// canOccur is false for the name of a class or an enum of which kept code has no value.
func (r *search) canOccur(name string, byConversion bool) bool {
	records := r.records(name)
	return len(records) == 0 ||
		slices.ContainsFunc(r.byName[name], func(d *declaration) bool { return d.kind != record && !d.isConstructor() }) ||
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
