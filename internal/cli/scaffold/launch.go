package scaffold

import (
	"fmt"
	"slices"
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
	typed             bool // the module tells the runtime its type, so that the argument needs no cast
}

// launch is a step that runs one kernel.
type launch struct {
	title, kernel string
	parameters    []parameter
	maxThreads    int // 0 if there is no limit
	dynamicShared bool

	*job
	outputs []array
}

func (l *launch) addStep() {
	const usualBlock, sharedPerThread = 256, 16
	arguments := make([]string, len(l.parameters))
	for n, p := range l.parameters {
		arguments[n] = l.argument(p)
	}
	block := usualBlock
	for l.maxThreads > 0 && block > l.maxThreads {
		block /= 2
	}
	step := []string{
		"- name: " + quoted(literally(l.title)), "  launch:", "    kernel: " + quoted(l.kernel),
		"    threads: " + countName, "    block: " + strconv.Itoa(block),
	}
	if l.dynamicShared {
		step = append(step, "    "+commented(fmt.Sprintf("shared: %d * %d", block, sharedPerThread), "bytes, for its extern __shared__"))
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

// randomValue gives integers that fit every type, and that are safe as indices.
func randomValue(kind dtype.Kind) string {
	switch {
	case kind.IsFloat():
		return `"uniform(0, 1)"`
	case kind == dtype.Bool:
		return `"randint(0, 2)"`
	}
	return `"randint(0, 100)"`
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
	name := countName
	if value := l.scalarValue(p); p.name != countName || value != countName {
		name = l.declare(p.name)
		l.params = append(l.params, commented(name+": "+value, p.declaration))
	}
	if p.typed {
		return name
	}
	return p.element.layout.Kind.String() + "(" + name + ")"
}

// scalarValue guesses a value with which the kernel stays inside its buffers: all of them for a lone count, and the
// side of a square that fills them for any other integer.
func (l *launch) scalarValue(p parameter) string {
	kind := p.element.layout.Kind
	switch {
	case kind == dtype.Bool:
		return "true"
	case kind.IsFloat() || strings.HasPrefix(p.element.name, "$"):
		return "2"
	}
	hasOtherExtent := slices.ContainsFunc(l.parameters, func(other parameter) bool {
		return other.name != p.name && other.pointers == 0 && (isCount(other.name) || len(other.name) == 1 && other.isInteger())
	})
	integers := slices.DeleteFunc(slices.Clone(l.parameters), func(other parameter) bool { return !other.isInteger() })
	if kind.Size() > 1 && (isCount(p.name) && !hasOtherExtent || len(integers) == 1 && strings.HasPrefix(p.name, unnamed)) {
		return countName
	}
	return "32"
}

// unnamed begins the name of a parameter that has none.
const unnamed = "arg"

func (p parameter) isInteger() bool {
	return p.pointers == 0 && p.element.layout != nil && p.element.layout.Kind.IsInteger()
}

func isCount(name string) bool {
	name = strings.ToLower(name)
	return name == "n" || slices.ContainsFunc([]string{"num", "len", "size", "count", "elem", "total"}, func(part string) bool {
		return strings.Contains(name, part)
	})
}

// pointer declares the buffer that a pointer argument points at.
func (l *launch) pointer(p parameter) string {
	const widestGuess = 16 // bytes in an element of unknown type
	name, e, count, comment := l.declare(p.name), p.element, countName, p.declaration
	argument := name
	if p.pointers > 1 {
		p.name, p.pointers = p.name+"_0", p.pointers-1
		target := strings.TrimSuffix(strings.TrimPrefix(l.pointer(p), "ptr("), ")")
		l.buffers = append(l.buffers, commented(name+": {type: ptr, init: ["+target+"]}", comment+": list a buffer for each pointer"))
		return argument
	}
	if e.layout == nil || len(e.layout.Leaves()) == 0 {
		e, count, argument = scalar(dtype.U8), countName+" * "+strconv.Itoa(widestGuess), "ptr("+name+")"
		comment += ": bytes, until you give the type"
	}
	keys := "type: " + quoted(e.name) + ", count: " + count
	switch init := contents(e.layout, randomValue); {
	case !p.access.Reads && p.access.Writes:
	case e != p.element:
		keys += ", init: 0"
	case strings.HasPrefix(e.name, "$"):
		keys += ", init: " + randomValue(dtype.I32) // fit for whichever type the param is set to
	case init != "":
		keys += ", init: " + init
	}
	l.buffers = append(l.buffers, commented(name+": {"+keys+"}", comment))
	if p.access.Writes && contents(e.layout, randomValue) != "" {
		l.outputs = append(l.outputs, array{name, e})
	}
	return argument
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
