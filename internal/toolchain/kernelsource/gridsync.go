package kernelsource

// syncsGrid reports whether a function, or one that it certainly calls, has a barrier for the whole grid. A template's may be in a
// branch that its arguments rule out, so that is left for the launch to show.
func (g *program) syncsGrid(d *declaration, seen map[*declaration]bool) bool {
	if seen[d] || !d.template.isEmpty() || d.in.isSide {
		return false
	}
	seen[d] = true
	s := d.in
	for at := d.body.lo; at < d.body.hi; at++ {
		if !s.isName(at) || s.text(at+1) != "(" {
			continue
		}
		if s.text(at) == "sync" && (s.isGrid(d, at-2) || s.isGrid(d, s.endOfPath(at+2))) {
			return true
		}
		if called := g.byName[s.text(at)]; len(called) == 1 && called[0].kind == function && called[0].parent == nil && g.syncsGrid(called[0], seen) {
			return true
		}
	}
	return false
}

// endOfPath returns the index of the last name in the `a::b::c` that begins at n.
func (s *stream) endOfPath(n int) int {
	for s.text(n+1) == "::" {
		n += 2
	}
	return n
}

// isGrid reports whether the expression that ends, or is called, at n is the group of the whole grid.
func (s *stream) isGrid(d *declaration, n int) bool {
	if s.text(n) == "this_grid" || s.text(n) == ")" && s.text(n-2) == "this_grid" {
		return true
	}
	if !s.isName(n) || s.text(n+1) != "." && s.text(n+1) != ")" {
		return false
	}
	for at := n - 1; at > d.lo; at-- { // the nearest declaration of that name decides
		if s.text(at) != s.text(n) || !s.isWord(at-1) && s.text(at-1) != "&" {
			continue
		}
		if s.text(at-1) == "grid_group" || s.text(at-2) == "grid_group" && s.text(at-1) == "&" {
			return true
		}
		return s.text(s.endOfPath(at+2)) == "this_grid"
	}
	return false
}
