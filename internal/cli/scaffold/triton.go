package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
	"github.com/gpujob/gpujob/internal/toolchain/triton"
)

// tritonSide is each size of a Triton kernel that has several: whole tiles, since many such kernels have no masks.
const tritonSide = 256

// FromTriton returns a job for the Triton kernel whose JSON is at path.
func FromTriton(path string, kernel *triton.Kernel, face *triton.Interface) []byte {
	j := newJob(path, "triton")
	j.requires, j.prefix = "{device: "+string(kernel.Vendor)+"}", kernel.Kernel
	j.nameAfter([]string{kernel.Kernel})
	l := launch{job: j, given: map[string]bool{}}
	params := face.Signature.Given()
	for n, access := range face.Accesses() {
		p := builtParameter(params[n], n, kernel.Vendor)
		p.access = kernelsource.Access{Reads: access.Reads, Writes: access.Writes}
		if unit := params[n].Assumes.MultipleOf; unit > 1 && p.pointers == 0 {
			p.declaration += fmt.Sprintf(", a multiple of %d", unit)
		}
		l.parameters = append(l.parameters, p)
	}
	l.chooseTritonSizes(params, face.Maps)
	var arguments []string
	for len(arguments) < len(params) {
		n := len(arguments)
		if m, isMap := face.Maps[n]; isMap {
			arguments = append(arguments, l.tensorMap(l.parameters[n], params[n].Assumes.Element, m)...)
		} else if bytes := params[n].Assumes.BytesPerBlock; bytes > 0 {
			arguments = append(arguments, l.scratch(params[n].Name, bytes))
		} else {
			arguments = append(arguments, l.argument(l.parameters[n]))
		}
	}
	j.steps = []string{
		"- name: " + quoted(literally(kernel.Kernel)),
		"  " + commented("launch:", fmt.Sprintf("the module gives the kernel, its %d threads and its %d shared bytes", kernel.Threads, kernel.Shared)),
		"    " + commented("grid: "+blank, "the programs, as in Python's kernel[grid]"),
		"    " + commented("args: ["+strings.Join(arguments, ", ")+"]", "without constexprs, and integers that were 1"),
	}
	if j.checks = len(l.outputs) > 0; j.checks {
		j.steps = append(j.steps, "  verify:")
	}
	for _, output := range l.outputs {
		j.steps = append(j.steps, "    "+expectation(output))
	}
	return j.text()
}

// chooseTritonSizes gives each integer a param whose value the kernel was compiled to take.
func (l *launch) chooseTritonSizes(params []device.Param, maps map[int]plan.Tiling) {
	var integers []int
	for n := 0; n < len(params); n++ {
		if m, isMap := maps[n]; isMap {
			n += 2 * len(m.Box)
		} else if l.parameters[n].isInteger() && params[n].Size > 1 {
			integers = append(integers, n)
		}
	}
	side := int64(tritonSide)
	isLine := len(integers) == 1 && len(maps) == 0
	if isLine {
		side = awkwardCount
	}
	for _, n := range integers {
		side = int64(dtype.RoundUp(int(side), int(max(params[n].Assumes.MultipleOf, 1))))
	}
	l.geometry = geometry{arguments: map[string]string{}, row: strconv.FormatInt(side, 10)}
	for _, n := range integers {
		l.sizeParam(l.parameters[n], l.row)
	}
	if l.count = l.row + " * " + l.row; isLine {
		l.count = l.arguments[l.parameters[integers[0]].name]
	}
	l.size = "count: " + l.count
	if !isLine {
		l.size = "shape: [" + l.row + ", " + l.row + "]"
	}
}

// tensorMap declares a buffer and its view, and returns the arguments of a tensor descriptor: the map, the shape and the strides.
func (l *launch) tensorMap(p parameter, element dtype.Kind, m plan.Tiling) []string {
	view := l.declare(p.name + "_map")
	ofBuffers, shape := l.size, slices.Repeat([]string{l.row}, len(m.Box))
	l.size = "shape: [" + strings.Join(shape, ", ") + "]"
	p.pointers, p.element, p.declaration = 1, scalar(cmp.Or(element, dtype.U8)), "behind a tensor descriptor"
	buffer := l.pointer(p)
	l.size = ofBuffers
	l.views = append(l.views, fmt.Sprintf("%s: {tensor_map: %s, %s}", view, buffer, m))
	arguments := append([]string{view}, shape...)
	for axis := range shape {
		arguments = append(arguments, fmt.Sprintf(`"stride(%s, %d)"`, buffer, axis))
	}
	return arguments
}

func (l *launch) scratch(wish string, bytesPerBlock int64) string {
	const blocks = 1024
	name := l.declare(wish)
	l.buffers = append(l.buffers, commented(fmt.Sprintf("%s: {type: u8, count: %d * %d, init: 0}", name, blocks, bytesPerBlock),
		fmt.Sprintf("for the kernel's own use: %d bytes for each block", bytesPerBlock)))
	return name
}
