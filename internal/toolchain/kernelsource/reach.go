package kernelsource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
)

// reach is what the search knows about one declaration.
type reach struct {
	named      bool // kept code mentions its name
	namedAsAny bool // in a way that allows a host function or variable
	probed     bool // as a member, in an operand that is not evaluated: code may be asking whether it exists
	outOfSight bool // only where the types of a call's arguments would have to lead to it
	queued     bool
	decided    bool
	kept       bool
	// deleted is set for an overload that cannot run. It stays without its body, so that it is still the compiler
	// that says whether the kernels choose it.
	deleted  *diag.Error
	bodiless bool   // a host function of which only the declaration is kept
	standIn  string // for a host member that is not kept, what takes its place
}

// search finds the declarations that the wanted ones reach. It goes by names alone and keeps every declaration of a
// name, so that the compiler chooses among the same overloads and specialisations as in the whole program.
type search struct {
	*program
	mentioned map[mention]bool
	unread    []*declaration // kept, with mentions not yet followed
	waiting   []*declaration // perhaps to be kept
	possible  []mention      // mentioned only in branches that the compiler probably skips

	feature     *diag.Error // the first reached that cannot run
	obstacle    *diag.Error // the one that the latest trial met
	needHost    bool        // the current trial has reached something that only the host has
	optional    bool        // and fails for that, itself or with a trial around it
	forFunction bool        // it is that of a function, whose declaration can stay if it fails
	trials      int
	undo        []func()
}

// set changes a declaration's state so that a failed trial can change it back.
func (r *search) set(d *declaration, change func(*reach)) {
	if before := d.reach; r.trials > 0 {
		r.undo = append(r.undo, func() { d.reach = before })
	}
	change(&d.reach)
}

// try keeps what begin reaches unless that includes a feature that cannot run or, for something optional, host code.
func (r *search) try(optional bool, begin func()) {
	outer := *r
	r.feature, r.needHost, r.optional, r.forFunction = nil, false, optional || r.optional, r.forFunction && !optional
	r.trials++
	begin()
	r.settle(len(outer.waiting))
	r.trials--
	feature := r.feature
	if feature == nil && (!optional || !r.needHost) {
		r.feature, r.needHost, r.obstacle = outer.feature, r.needHost || outer.needHost, nil
		r.optional, r.forFunction = outer.optional, outer.forFunction
		return
	}
	for _, undo := range slices.Backward(r.undo[len(outer.undo):]) {
		undo()
	}
	*r = outer
	r.obstacle = feature
}

// settle follows mentions, and decides on the declarations from waiting[from] on, until nothing changes.
func (r *search) settle(from int) {
	for changed := true; changed; {
		changed = false
		for n := from; r.readKept() && n < len(r.waiting); n++ {
			if d := r.waiting[n]; !d.decided && r.isReady(d) {
				r.decide(d)
				changed = true
			}
		}
	}
}

// readKept follows the mentions of newly kept declarations, and reports whether the search can go on.
func (r *search) readKept() bool {
	for len(r.unread) > 0 && !r.isLost() {
		d := r.unread[0]
		r.unread = r.unread[1:]
		r.read(d)
	}
	return !r.isLost()
}

// isLost reports whether the search, or the current trial, has failed.
func (r *search) isLost() bool { return r.feature != nil || r.optional && r.needHost }

func (r *search) keep(d *declaration) {
	if d.kept {
		return
	}
	r.set(d, func(s *reach) { s.kept, s.decided = true, true })
	r.unread = append(r.unread, d)
	if d.parent != nil {
		r.keep(d.parent)
	}
	for _, member := range d.members {
		switch {
		case member.isField() || member.kind == fixture || member.malformed && member.kind != function:
			r.keep(member)
		case member.isCalledUnnamed() || member.kind != function && member.kind != usingName || r.isForeign(d):
			r.offer(member)
		}
	}
}

func (r *search) offer(d *declaration) {
	if !d.queued && !d.kept {
		r.set(d, func(s *reach) { s.queued = true })
		r.waiting = append(r.waiting, d)
	}
}

func (r *search) read(d *declaration) {
	parts := d.parts()
	if d.deleted != nil || d.bodiless {
		parts = []span{d.head()}
	}
	var possible []string
	perhaps := func(name string) { possible = append(possible, name) }
	for _, part := range parts {
		r.eachPossibleWord(d.in, part, perhaps)
		for _, pragma := range d.in.pragmasIn(part) {
			for _, t := range pragma.line {
				r.possibleWords(t.text, map[string]bool{}, perhaps)
			}
		}
		if d.in.isSide {
			d.eachMention(part, func(m mention, _ int) { perhaps(m.name) })
			continue
		}
		d.eachMention(part, func(m mention, at int) {
			m.from = r.viewOf(m, d, at)
			r.follow(m)
		})
		if r.feature == nil {
			r.feature = r.unsupportedIn(d, part)
		}
	}
	if len(possible) > 0 {
		from := r.viewFrom(d, possible...) // any of the words may qualify any other
		for _, name := range possible {
			r.possible = append(r.possible, mention{name: name, from: from})
		}
	}
}

func (r *search) follow(m mention) {
	if r.trials > 0 && !r.needHost {
		r.needHost = r.isHostOnly(m)
	}
	if r.mentioned[m] {
		return
	}
	r.mentioned[m] = true
	if m.from != nil {
		m.from.isUsed = true
	}
	if r.trials > 0 {
		r.undo = append(r.undo, func() { delete(r.mentioned, m) })
	}
	for _, d := range r.candidates(m) {
		r.name(d, m)
	}
}

// name notes that a mention may refer to d.
func (r *search) name(d *declaration, m mention) {
	asAny := m.unevaluated || m.fromHost && d.kind == function && !r.hasDeviceNamesake(d)
	r.set(d, func(s *reach) {
		s.decided = s.kept || s.decided && s.named
		s.outOfSight = (s.outOfSight || !s.named) && !r.isInSight(d, m)
		s.named, s.namedAsAny = true, s.namedAsAny || asAny
		s.probed = s.probed || m.unevaluated && (m.member || m.inClass || m.scope != "")
	})
	r.offer(d)
}

// candidates returns the declarations that a mention may refer to.
func (r *search) candidates(m mention) []*declaration {
	all := r.byName[m.name]
	only := func(test func(*declaration) bool) []*declaration {
		return slices.DeleteFunc(slices.Clone(all), func(d *declaration) bool { return !test(d) })
	}
	if m.member || m.inClass {
		return only(func(d *declaration) bool { return d.parent != nil || len(d.qualifier) > 0 })
	}
	_, isNamespace := r.namespaces[m.scope]
	if !isNamespace && r.libraryOf(m.scope) != "" {
		return only(func(d *declaration) bool { return slices.Contains(d.qualifier, m.scope) })
	}
	if isNamespace || m.scope == "std" {
		inside := only(func(d *declaration) bool { return slices.Contains(d.path(), m.scope) })
		direct := slices.ContainsFunc(inside, func(d *declaration) bool {
			path := d.path()
			return path[len(path)-1] == m.scope && !d.in.isSide
		})
		if direct || m.scope == "std" { // otherwise a using-directive may bring it in from anywhere
			return append(inside, only(func(d *declaration) bool { return d.specialisation })...)
		}
	}
	return only(func(d *declaration) bool {
		if d.kind == function || d.kind == variable {
			return !m.isScope && (d.kind == function && m.scope == "" || r.isInSight(d, m))
		}
		return r.isInSight(d, m)
	})
}

// isHostOnly reports whether m can only mean something that device code cannot use.
func (r *search) isHostOnly(m mention) bool {
	declared := r.candidates(m)
	if m.member || m.inClass || len(declared) == 0 {
		return !m.member && !m.inClass && (r.isHostLibrary(m) || r.absentHeader(m) != "" || r.needsVendorsHost(m))
	}
	return !m.unevaluated && !isBuiltIn(m.name) && !slices.ContainsFunc(declared, func(d *declaration) bool {
		unusable := d.isHostFunction() && !m.fromHost || d.isHostVariable() && !d.constant && !d.constexpr
		refused := d.named && d.decided && !d.kept
		return !unusable && !refused
	})
}

func (r *search) isHostLibrary(m mention) bool {
	return (m.scope == "std" || m.scope == "" && !m.member && len(r.byName[m.name]) == 0) && listed(hostNames, m.name)
}

// needsVendorsHost reports whether m is of a vendor's library, other than CUB's collectives of a warp or a block.
func (g *program) needsVendorsHost(m mention) bool {
	if isCUB(g.libraryOf(m.scope)) {
		return strings.HasPrefix(m.name, "Device") || strings.HasPrefix(m.name, "Caching")
	}
	library := g.libraryOf(m.name)
	return library != "" && !isCUB(library)
}

// libraryOf returns the vendor's library, among those that the source includes, that an undeclared name belongs to.
func (g *program) libraryOf(name string) string {
	for _, library := range g.libraries {
		if belongsTo(name, library) && !slices.ContainsFunc(g.byName[name], func(d *declaration) bool { return !d.in.isSide }) {
			return library
		}
	}
	return ""
}

// absentHeader returns a header that the platform lacks and that a mention needs, as far as its name tells.
func (g *program) absentHeader(m mention) string {
	if m.scope == "std" {
		if header := standardHeader(m.name); header != "" && (g.platform.Provides == nil || !g.platform.Provides(header)) {
			return header
		}
		return ""
	}
	return g.absent[g.libraryOf(cmp.Or(m.scope, m.name))]
}

// isForeign reports whether d specialises a template that is not the user's, whose library may use it unasked.
func (g *program) isForeign(d *declaration) bool {
	return d.specialisation && !slices.ContainsFunc(g.byName[d.name()], func(other *declaration) bool { return !other.specialisation })
}

func isKept(d *declaration) bool { return d.kept }

func (r *search) decide(d *declaration) {
	r.set(d, func(s *reach) { s.decided = true })
	keep := func() { r.keep(d) }
	switch {
	case d.in.isSide:
		keep()
	case d.isHostFunction():
		r.tryFunction(d)
		// A caller that is kept only if it can be must then do without its body too.
		r.needHost = r.needHost || r.forFunction && !d.kept && d.parent == nil && !isBuiltIn(d.name()) && !r.hasDeviceNamesake(d)
	case d.isHostVariable() && !d.constexpr || !d.named && d.kind != function || d.outOfSight && !d.device, d.isDeductionGuide():
		r.try(true, keep)
	case d.mayBeForHost() && r.tryFunction(d) == nil:
		if !d.kept && d.specialisation { // without it, a call would quietly go to the template
			r.set(d, func(s *reach) { s.bodiless = true })
			keep()
		}
	case r.mayGoUnused(d):
		r.try(false, keep)
		if r.obstacle != nil {
			r.set(d, func(s *reach) { s.deleted = r.obstacle })
			keep()
		}
	default:
		keep()
	}
}

// tryFunction keeps a function unless it needs the host or a feature that cannot run, which it returns.
func (r *search) tryFunction(d *declaration) (feature *diag.Error) {
	r.try(true, func() {
		r.forFunction = true
		r.keep(d)
	})
	return r.obstacle
}

// findReached marks what roots and the mentions in the wanted names reach, and returns a reached feature that cannot run.
func (g *program) findReached(roots []*declaration, mentions []mention) (*search, *diag.Error) {
	r := &search{program: g, mentioned: map[mention]bool{}}
	for _, m := range mentions {
		r.follow(m)
	}
	for _, d := range roots {
		r.set(d, func(s *reach) { s.named, s.outOfSight = true, false })
		r.offer(d)
		for owner := d.parent; owner != nil; owner = owner.parent {
			r.keep(owner)
		}
	}
	for _, d := range g.declarations {
		switch {
		case d.parent != nil:
		case d.kind == fixture || d.malformed && d.in.broken && !d.in.isSide:
			r.keep(d)
		case d.isCalledUnnamed() || g.isForeign(d):
			r.offer(d)
		}
	}
	r.settle(0)
	if feature := r.reachedFeature(); feature != nil {
		return nil, feature
	}
	r.keepCode()
	r.keepDirectives()
	r.followPossible()
	r.declareHostFunctions()
	r.dropEmptyUsings()
	return r, r.feature
}

// reachedFeature returns a feature that the kernels need whichever overloads they call.
func (r *search) reachedFeature() *diag.Error {
	if r.feature != nil {
		return r.feature
	}
	for _, d := range r.declarations {
		if d.deleted != nil && d.name() != operatorName && !slices.ContainsFunc(r.byName[d.name()], func(other *declaration) bool {
			return other.kept && other.kind == function && other.deleted == nil && !other.bodiless && !other.body.isEmpty()
		}) {
			return d.deleted
		}
	}
	return nil
}

// followPossible keeps what the kernels need if the compiler takes other branches than were guessed. As it probably
// does not, nothing is kept that could spoil the likely case.
func (r *search) followPossible() {
	tried := map[mention]bool{}
	for n := 0; n < len(r.possible) && r.feature == nil; n++ {
		m := r.possible[n]
		if tried[m] || len(r.byName[m.name]) == 0 {
			continue
		}
		tried[m] = true
		for _, d := range r.candidates(m) {
			if d.in.isSide && !d.kept {
				r.name(d, m)
			}
		}
		r.settle(0)
		r.try(true, func() { r.follow(m) })
		r.settle(0)
	}
}
