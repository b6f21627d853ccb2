package triton

import (
	"regexp"
	"slices"
	"strings"
)

// Access is what a kernel seems to do with the memory behind a parameter.
type Access struct{ Reads, Writes bool }

var (
	valueName   = regexp.MustCompile(`%[\w.$-]+`)
	operation   = regexp.MustCompile(`^\s*(?:(%[^=]*)= )?"?([\w.]+)(.*)`)
	loopCarried = regexp.MustCompile(`(%[\w.$-]+) = (%[\w.$-]+)`)
)

// Accesses follows each pointer through the kernel to its loads and stores. It is good enough for a first job: where it
// loses the trail, every parameter counts as accessed.
func (face *Interface) Accesses() []Access {
	accesses := make([]Access, len(face.Signature.Params)-face.Signature.Hidden)
	origins := map[string][]int{} // the parameters from which each value may have its address
	var all []int
	for n, param := range face.function.params {
		if holdsAddress(param.typeName) {
			origins["%"+param.name], all = []int{n}, append(all, n)
		}
	}
	originsOf := func(values []string) (params []int) {
		for _, value := range values {
			params = append(params, origins[value]...)
		}
		slices.Sort(params)
		return slices.Compact(params)
	}
	kernel, _, _ := strings.Cut(face.function.body, "tt.func ")
	for line := range strings.Lines(kernel) {
		parts := operation.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		operands := valueName.FindAllString(parts[3], -1)
		var from []int
		if access := accessOf(parts[2]); access != (Access{}) {
			reached := originsOf(operands)
			if reached == nil {
				reached = all
			}
			for _, n := range reached {
				accesses[n] = Access{accesses[n].Reads || access.Reads, accesses[n].Writes || access.Writes}
			}
		} else if holdsAddress(parts[3]) || strings.HasPrefix(parts[2], "tt.make_tensor_") {
			from = originsOf(operands)
		}
		for _, pair := range loopCarried.FindAllStringSubmatch(parts[3], -1) {
			origins[pair[1]] = origins[pair[2]]
		}
		for _, result := range valueName.FindAllString(parts[1], -1) {
			origins[result] = from
		}
	}
	return accesses
}

func holdsAddress(types string) bool {
	return strings.Contains(types, "!tt.ptr") || strings.Contains(types, "!tt.tensordesc")
}

func accessOf(op string) Access {
	is := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(op, word) })
	}
	both := is("tt.atomic", "tt.call", "descriptor_reduce")
	return Access{Reads: both || is("load", "descriptor_gather"), Writes: both || is("store", "descriptor_scatter")}
}
