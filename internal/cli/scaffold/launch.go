package scaffold

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// parameter is a kernel's parameter in the job's terms.
type parameter struct {
	name, declaration string
	element           element // its own type, or what it points at in the end
	pointers          int     // 1 for float*, 2 for float**
	access            kernelsource.Access
	role              kernelsource.Role
	typed             bool // the module tells the runtime its type, so that the argument needs no cast
}

// launch is a step that runs one kernel.
type launch struct {
	title, kernel string
	parameters    []parameter
	maxThreads    int // 0 if there is no limit
	dynamicShared bool
	axes          int
	oneBlock      bool

	*job
	geometry
	outputs []array
	stale   []array         // outputs that an earlier kernel has written
	given   map[string]bool // the buffers that it has as arguments
}

func (l *launch) addStep() {
	const sharedPerThread = 16
	l.chooseGeometry()
	l.given = map[string]bool{}
	arguments := make([]string, len(l.parameters))
	for n, p := range l.parameters {
		arguments[n] = l.argument(p)
	}
	var step []string
	for _, output := range l.stale {
		step = append(step, commented("- write: {"+output.name+": "+contents(output.element.layout, signedValue)+"}", "so that what an earlier kernel wrote cannot pass for the next"))
	}
	step = append(step, "- name: "+quoted(literally(l.title)), "  launch:", "    kernel: "+quoted(l.kernel),
		"    threads: "+l.threads, "    block: "+l.block)
	if l.dynamicShared {
		step = append(step, "    "+commented(fmt.Sprintf("shared: %d * %d", l.blockThreads, sharedPerThread), "bytes, for its extern __shared__"))
	}
	if len(arguments) > 0 {
		step = append(step, "    args: ["+strings.Join(arguments, ", ")+"]")
	}
	if len(l.outputs) == 0 {
		l.outputs = l.writable
	}
	if len(l.outputs) == 0 {
		step = append(step, "  # It writes to no array that the job can see, so there is nothing to verify.")
	} else {
		step, l.checks = append(step, "  verify:"), true
	}
	for _, output := range l.outputs {
		step = append(step, "    "+expectation(output))
	}
	if len(l.steps) > 0 {
		l.steps[len(l.steps)-1] += "\n" // a blank line between steps
	}
	l.steps = append(l.steps, step...)
}

func expectation(a array) string {
	expected := contents(a.element.layout, func(dtype.Kind) string { return blank })
	if expected == "" {
		expected = blank
	}
	rule, comment := expected, "fill in what "+a.name+"[i] must be"
	if a.element.layout.Kind == dtype.Struct {
		rule = "{equals: " + expected + "}"
	} else if a.element.layout.Kind.IsFloat() {
		comment += "; to allow for rounding: {equals: ..., rtol: 1e-5}"
	}
	return commented(a.name+": "+rule, comment)
}

// contents writes an element as `init` and `equals` take it, leaving out pointers.
func contents(t *dtype.Type, leaf func(dtype.Kind) string) string {
	if t.Kind == dtype.Ptr {
		return ""
	}
	if t.Kind != dtype.Struct {
		return leaf(t.Kind)
	}
	var fields []string
	for _, field := range t.Fields {
		if value := contents(field.Type, leaf); value != "" && field.Count <= longestList {
			fields = append(fields, quoted(field.Name)+": "+repeated(field.Count, func() string { return value }))
		}
	}
	if len(fields) == 0 {
		return ""
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// longestList is the longest array field that is given a formula for each element.
const longestList = 16

// repeated writes a field: a list for an array of count elements, or one value if count is 0.
func repeated(count int, value func() string) string {
	if count == 0 {
		return value()
	}
	values := make([]string, count)
	for n := range values {
		values[n] = value()
	}
	return "[" + strings.Join(values, ", ") + "]"
}

// signedValue gives numbers of both signs, where the type has them.
func signedValue(kind dtype.Kind) string {
	switch {
	case kind.IsFloat():
		return `"uniform(-1, 1)"`
	case kind.IsSigned():
		return `"randint(-100, 100)"`
	}
	return unsignedValue(kind)
}

// unsignedValue gives integers that fit every type, and that are safe as indices.
func unsignedValue(kind dtype.Kind) string {
	switch {
	case kind.IsFloat():
		return `"uniform(0, 1)"`
	case kind == dtype.Bool:
		return `"randint(0, 2)"`
	}
	return `"randint(0, 100)"`
}

// initialValue is signed, unless the kernel seems to take the elements for indices.
func (p parameter) initialValue(kind dtype.Kind) string {
	if p.role.Indexes || kind.IsInteger() && p.isNamed(indexName) {
		return unsignedValue(kind)
	}
	return signedValue(kind)
}

func (l *launch) argument(p parameter) string {
	switch layout := p.element.layout; {
	case p.pointers > 0:
		return l.pointer(p)
	case layout == nil:
		l.params = append(l.params, commented("", p.declaration+" is of a type that gpujob cannot see into: write it out in args"))
		return blank
	case layout.Kind == dtype.Struct:
		return l.value(p.name, layout)
	}
	name := l.arguments[p.name]
	if name == "" {
		name = l.param(p.name, l.otherValue(p), p.declaration)
	}
	if p.typed {
		return name
	}
	return p.element.layout.Kind.String() + "(" + name + ")"
}

// unnamed begins the name of a parameter that has none.
const unnamed = "arg"

// pointer returns the argument for a pointer. Kernels share a buffer for which they have the same name, type and size.
func (l *launch) pointer(p parameter) string {
	const widestGuess = 16 // bytes in an element of unknown type
	if p.pointers > 1 {
		name := l.declare(p.name)
		p.name, p.pointers = p.name+"_0", p.pointers-1
		target := strings.TrimSuffix(strings.TrimPrefix(l.pointer(p), "ptr("), ")")
		l.buffers = append(l.buffers, commented(name+": {type: ptr, init: ["+target+"]}", p.declaration+": list a buffer for each pointer"))
		return name
	}
	e, size, comment := p.element, l.size, p.declaration
	isOpaque := e.layout == nil || len(e.layout.Leaves()) == 0
	if isOpaque {
		e, size = scalar(dtype.U8), "count: "+l.count+" * "+strconv.Itoa(widestGuess)
		comment += ": bytes, until you give the type"
	}
	keys, isOutput := "type: "+quoted(e.name)+", "+size, p.access.Writes && !p.access.Reads
	name, isShared := l.shared[declared{p.name, keys}]
	if isShared = isShared && !l.given[name] && !strings.HasPrefix(p.name, unnamed); !isShared {
		name = l.declare(p.name)
		l.shared[declared{p.name, keys}] = name
		switch init := contents(e.layout, p.initialValue); {
		case isOutput:
		case isOpaque:
			keys += ", init: 0"
		case strings.HasPrefix(e.name, "$") && !e.layout.Kind.IsFloat():
			keys += ", init: " + unsignedValue(dtype.I32) // fit for whichever type the param is set to
		case init != "":
			keys += ", init: " + init
		}
		l.buffers = append(l.buffers, commented(name+": {"+keys+"}", comment))
	}
	l.given[name] = true
	if p.access.Writes && contents(e.layout, signedValue) != "" {
		l.outputs = append(l.outputs, array{name, e})
		if isShared && isOutput {
			l.stale = append(l.stale, array{name, e})
		}
	}
	if isOpaque {
		return "ptr(" + name + ")"
	}
	return name
}

// value writes a struct that is passed by value, or one of its fields.
func (l *launch) value(name string, t *dtype.Type) string {
	if pointee, ok := l.pointees[t]; ok {
		pointee.name = name
		return l.pointer(pointee)
	}
	if t.Kind != dtype.Struct {
		return t.Kind.String() + "(1)"
	}
	fields := make([]string, len(t.Fields))
	for n, field := range t.Fields {
		fields[n] = quoted(field.Name) + ": " + repeated(field.Count, func() string { return l.value(name+"_"+field.Name, field.Type) })
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
