package kernelsource

import (
	"slices"
	"strings"
)

// Role is what a kernel's body seems to use a parameter for. It is a guess from the text, good enough for a first job.
type Role struct {
	Indexes bool // its value, or an element that it points at, goes into a subscript or an address
	Bounds  bool // it is one side of a comparison with an index
	Axis    int  // of the thread index that it is compared with, from 1; 0 for none, or for several
}

// addGeometry works out which axes a kernel uses, and what its parameters have to do with them.
func (g *program) addGeometry(k *Kernel, d *declaration) {
	k.OneBlock = true
	for _, f := range g.calledBy(d) {
		for at := f.body.lo; at < f.body.hi; at++ {
			k.Axes = max(k.Axes, f.in.axisAt(at))
			if text := f.in.text(at); listed(" blockIdx this_grid group_index ", text) || strings.HasPrefix(text, "hipBlockIdx_") {
				k.OneBlock = false
			}
		}
	}
	s := d.in
	var onAxis [3]func(at int) bool
	for axis := range onAxis {
		onAxis[axis] = s.derived(d.body, func(at int) bool { return s.axisAt(at) == axis+1 })
	}
	isInAddress := s.addresses(d.body, k.Params)
	for _, parameter := range k.Params {
		k.Roles = append(k.Roles, s.roleOf(parameter.Name, d.body, onAxis, isInAddress))
	}
}

func (s *stream) roleOf(name string, body span, onAxis [3]func(at int) bool, isInAddress map[int]bool) (role Role) {
	if name == "" {
		return role
	}
	var axes []int
	isDerived := s.derived(body, func(at int) bool { return s.variableAt(at) == name })
	for at := body.lo; at < body.hi; at++ {
		role.Indexes = role.Indexes || isDerived(at) && isInAddress[at]
		if s.variableAt(at) != name {
			continue
		}
		other := s.comparedWith(at)
		for n := other.lo; n < other.hi; n++ {
			role.Bounds = true
			for axis, isOn := range onAxis {
				if isOn(n) && !slices.Contains(axes, axis+1) {
					axes = append(axes, axis+1)
				}
			}
		}
	}
	if len(axes) == 1 {
		role.Axis = axes[0]
	}
	return role
}

// calledBy returns a function, and every device function that it may call.
func (g *program) calledBy(d *declaration) []*declaration {
	all, seen := []*declaration{d}, map[string]bool{}
	for n := 0; n < len(all); n++ {
		for at := all[n].body.lo; at < all[n].body.hi; at++ {
			name := all[n].in.text(at)
			if seen[name] {
				continue
			}
			seen[name] = true
			for _, callee := range g.byName[name] {
				if callee.kind == function && !callee.isKernel() && !callee.isHostFunction() {
					all = append(all, callee)
				}
			}
		}
	}
	return all
}

// variableAt returns the name at a place, unless it is a member's.
func (s *stream) variableAt(at int) string {
	if !s.isName(at) || listed(" . -> ", s.text(at-1)) {
		return ""
	}
	return s.text(at)
}

// axisAt returns 1, 2 or 3 where a thread's or a block's x, y or z is named, and otherwise 0.
func (s *stream) axisAt(at int) int {
	text := s.text(at)
	switch {
	case listed(" threadIdx blockIdx ", text) && s.text(at+1) == ".":
		text = s.text(at + 2)
	case strings.HasPrefix(text, "hipThreadIdx_") || strings.HasPrefix(text, "hipBlockIdx_"):
		_, text, _ = strings.Cut(text, "_")
	default:
		return 0
	}
	return slices.Index([]string{"x", "y", "z"}, text) + 1
}

// derived returns a test for the tokens that are sources, or that name a variable which is assigned a value from one.
// An element that a source only selects is not derived from it.
func (s *stream) derived(body span, isSource func(at int) bool) func(at int) bool {
	variables := map[string]bool{}
	isDerived := func(at int) bool { return isSource(at) || variables[s.variableAt(at)] }
	for at := body.lo; at < body.hi; at++ {
		if s.variableAt(at) == "" || s.text(at+1) != "=" && !isUpdate(s.text(at+1)) {
			continue
		}
		for n, depth := at+2, 0; n < body.hi && depth >= 0 && s.text(n) != ";" && (depth > 0 || s.text(n) != ","); n++ {
			switch s.text(n) {
			case "(":
				depth++
			case ")":
				depth--
			case "[":
				n = max(s.after(n)-1, n)
			default:
				variables[s.text(at)] = variables[s.text(at)] || isDerived(n)
			}
		}
	}
	return isDerived
}

// addresses marks the tokens that are in a subscript, or that are added to a pointer parameter.
func (s *stream) addresses(body span, params []Parameter) map[int]bool {
	marked := map[int]bool{}
	for at := body.lo; at < body.hi; at++ {
		end := at
		isPointer := slices.ContainsFunc(params, func(p Parameter) bool {
			return p.Name == s.variableAt(at) && p.Name != "" && strings.Contains(p.Type, "*")
		})
		if s.text(at) == "[" {
			end = s.after(at)
		} else if isPointer && listed(" + += ", s.text(at+1)) && s.text(at-1) != "*" {
			for end < body.hi && !listed(" ; , ) ", s.text(end)) {
				end = max(s.after(end), end+1)
			}
		}
		for n := at + 1; n < end; n++ {
			marked[n] = true
		}
	}
	return marked
}

// comparedWith returns the other side of `index < name` or `index >= name`, and of the same written the other way round.
func (s *stream) comparedWith(at int) span {
	isEdge := func(n int) bool { return s.text(n) == "" || listed(" ( ) ; , && || ? = ", s.text(n)) }
	switch {
	case listed(" < <= >= > ", s.text(at-1)):
		other := span{at - 1, at - 1}
		for !isEdge(other.lo-1) || other.isEmpty() && s.text(other.lo-1) == ")" {
			other.lo--
		}
		return other
	case listed(" > <= ", s.text(at+1)) && s.isName(at+2):
		return span{at + 2, at + 3}
	}
	return span{}
}
