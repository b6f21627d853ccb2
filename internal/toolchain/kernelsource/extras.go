package kernelsource

import "slices"

// keepCode keeps what a job's `code` holds besides host code, reached or not, so that no mistake in it vanishes.
func (r *search) keepCode() {
	if r.module.Code == nil {
		return
	}
	isProgram := slices.ContainsFunc(r.declarations, func(d *declaration) bool {
		return d.isInCode() && d.parent == nil && d.isHostFunction() && !d.malformed
	})
	for _, d := range r.declarations {
		if d.kept || !d.isInCode() || d.kind == usingNamespace || d.parent != nil && (!d.parent.kept || !d.device) {
			continue
		}
		certain := d.device || d.global || d.malformed || d.kind == unclear
		if !certain && (isProgram || d.isHostFunction() || d.isHostVariable() && d.named) {
			continue
		}
		r.try(!certain, func() {
			r.keep(d)
			if d.kind == instantiation {
				r.follow(mention{name: d.name()})
			}
		})
		r.settle(0)
	}
}

// keepDirectives keeps the using-directives that can work, and the assertions about what is kept.
func (r *search) keepDirectives() {
	for _, d := range r.declarations {
		switch {
		case d.parent != nil || d.kept:
			continue
		case d.kind == usingNamespace && r.namespaceExists(d, 0):
			r.keep(d)
		case d.kind == assertion && r.concernsKeptCode(d):
			r.try(true, func() { r.keep(d) })
		default:
			continue
		}
		r.settle(0)
	}
}

// namespaceExists reports whether the compiler will know the namespace that a using-directive or an alias names.
func (r *search) namespaceExists(d *declaration, depth int) bool {
	last := d.in.lastName(d.span)
	if last < 0 || depth > deepestNesting {
		return false
	}
	path := append(d.in.qualifierOf(last), d.in.text(last))
	if _, declared := r.namespaces[d.in.text(last)]; declared || slices.Equal(path, []string{"std"}) {
		return true
	}
	if path[0] == "std" { // as in std::chrono, whose header has its name
		return r.isProvided(func(header string) bool { return header == path[1] && !r.isForHost(header) })
	}
	for _, other := range r.byName[path[0]] {
		if other.isNamespaceAlias() && other.lo < d.lo {
			return r.namespaceExists(other, depth+1)
		}
	}
	if slices.Contains(r.libraries, path[0]) { // its names will come with no prefix to know them by
		return path[0] != "thrust" && r.isProvided(func(header string) bool { return libraryOfHeader(header) == path[0] })
	}
	return r.isProvided(func(header string) bool { return declaresNamespace(header, path[0]) })
}

func (p *preprocessor) isProvided(test func(header string) bool) bool {
	return slices.ContainsFunc(p.provided, func(h providedHeader) bool { return test(h.name) })
}

func (r *search) concernsKeptCode(assertion *declaration) bool {
	var kept, others, unknown bool
	assertion.eachMention(assertion.span, func(m mention, _ int) {
		declared := r.byName[m.name]
		kept = kept || slices.ContainsFunc(declared, isKept)
		others = others || len(declared) > 0
		unknown = unknown || len(declared) == 0 && m.name != "std" && m.scope != "std"
	})
	return kept || !others && !unknown
}

// leaveOutHeaders removes each #include of a header that the platform has but only host code uses: a compiler at run
// time may fail on it. It returns the vendors' libraries that the kept code does use.
func (r *search) leaveOutHeaders() []string {
	var used []string
	for m := range r.mentioned {
		if library := r.libraryOf(m.name); library != "" && !m.member && !slices.Contains(used, library) {
			used = append(used, library)
		}
	}
	slices.Sort(used)
	usesCUB := r.isMentioned("cub") || r.isMentioned("hipcub") // either's headers may give both names
	for _, h := range r.provided {
		library := libraryOfHeader(h.name)
		unused := library != "" && !slices.Contains(used, library) && (!isCUB(library) || !usesCUB) &&
			!slices.ContainsFunc(r.possible, func(m mention) bool { return belongsTo(m.name, library) })
		if unused || isInteropHeader(h.name) || r.isForHost(h.name) {
			blank(h.line...)
		}
	}
	return slices.DeleteFunc(used, func(library string) bool { return isCUB(library) && r.absent[library] == "" })
}

func (r *search) isMentioned(name string) bool {
	for m := range r.mentioned {
		if m.name == name && !m.member {
			return true
		}
	}
	return false
}

func (r *search) isForHost(header string) bool {
	return !r.module.Offline && listed(hostHeaders, header)
}

// leaveOutComplaints removes each #error that is about the platform and guards only host code.
func (r *search) leaveOutComplaints() {
	if len(r.complaints) == 0 {
		return
	}
	used := r.usedNames()
	for _, c := range r.complaints {
		if c.group != nil && c.group.guard == "" && !c.line[0].in.file.isCode && !r.guardsKeptCode(c.group, used) {
			blank(c.line...)
		}
	}
}

// usedNames returns the names and the macros in kept code.
func (r *search) usedNames() map[string]bool {
	used := map[string]bool{}
	for m := range r.mentioned {
		used[m.name] = true
	}
	for _, d := range r.declarations {
		if !d.kept {
			continue
		}
		for _, u := range d.in.usesIn(d.span) {
			for _, name := range u.macros {
				used[name] = true
			}
		}
	}
	return used
}

func (r *search) guardsKeptCode(g *group, used map[string]bool) bool {
	isUsers := func(name string) bool { // and not one that a missing header would have defined
		return !isPlatformMacro(name) && (len(r.missing)+len(r.unneeded) == 0 || used[name] || r.macros[name] != nil || r.asked[name] > 1)
	}
	return slices.ContainsFunc(g.words, isUsers) || r.shapesKeptCode(g, used)
}

// shapesKeptCode reports whether a conditional holds kept code, is inside it, or defines a macro that it uses.
func (r *search) shapesKeptCode(g *group, used map[string]bool) bool {
	return slices.ContainsFunc(g.defines, func(name string) bool { return used[name] }) ||
		slices.ContainsFunc(r.declarations, func(d *declaration) bool {
			overlaps := d.in == g.in && d.lo < g.hi && g.lo < d.hi && len(d.members) == 0
			return d.kept && d.kind != fixture && d.kind != usingNamespace && (overlaps || slices.Contains(g.sides, d.in))
		})
}
