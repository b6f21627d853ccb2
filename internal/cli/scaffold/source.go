package scaffold

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// FromSource returns a job for a module's one source file, with its include folders and macros. With a unit from kernelsource.Describe it also knows the source's
// structs and template instances, and which buffers are only read or only written.
func FromSource(module *plan.Module, unit *kernelsource.Unit) []byte {
	s := &source{job: newJob(module.Files[0].Text, "source"), unit: unit, structs: map[string]element{}}
	var folders, defines []string
	for _, folder := range module.Include {
		folders = append(folders, strconv.Quote(literally(folder)))
	}
	for _, define := range module.Defines {
		defines = append(defines, strconv.Quote(literally(define.Name))+": "+strconv.Quote(literally(define.Value)))
	}
	if folders != nil {
		s.moduleKeys = append(s.moduleKeys, "  include: ["+strings.Join(folders, ", ")+"]")
	}
	if defines != nil {
		s.moduleKeys = append(s.moduleKeys, "  defines: {"+strings.Join(defines, ", ")+"}")
	}
	for _, global := range unit.Globals {
		t := s.resolve(global.Type, 0)
		if t.pointers > 0 || t.element.layout == nil || !t.hasKnownExtents() || len(t.element.layout.Leaves()) == 0 {
			s.globals = append(s.globals, commented("", global.Name+" is "+global.Type+": to set or check it, declare it under `globals`"))
			continue
		}
		s.addGlobal(global.Name, t.element, t.extents, t.constant, global.Type+"; `init` replaces its initial value")
	}
	var names []string
	for _, kernel := range unit.Kernels {
		if kernel.Defined {
			s.addKernel(kernel)
			names = append(names, kernel.Name)
		}
	}
	s.nameAfter(names)
	if strings.HasPrefix(strings.ToLower(filepath.Ext(s.path)), ".cu") && !strings.Contains(unit.Text, "hip_runtime") {
		s.requires = commented("{warp_size: 32}", "as CUDA code may assume; without this it is tried on warps of 64 too")
	}
	return s.text()
}

type source struct {
	*job
	unit      *kernelsource.Unit
	structs   map[string]element // those declared so far, by the source's name
	typeNames map[string]element // the current kernel's template parameters that are params, by "${T}"
}

func (s *source) addKernel(k kernelsource.Kernel) {
	s.prefix, s.typeNames = k.Name[strings.LastIndex(k.Name, ":")+1:], map[string]element{}
	arguments := s.templateArguments(k)
	l := launch{job: s.job, title: k.Name, maxThreads: k.MaxThreads, dynamicShared: k.DynamicShared, axes: k.Axes, oneBlock: k.OneBlock && k.Axes > 0}
	l.kernel = literally(k.Name) + strings.TrimPrefix(s.unit.Spell(k, arguments), k.Name)
	for n, declared := range k.Params {
		t := s.resolve(k.Bind(declared.Type, arguments), 0)
		p := parameter{
			name: cmp.Or(declared.Name, unnamed+strconv.Itoa(n)), declaration: strings.TrimSpace(declared.Type + " " + declared.Name),
			element: t.element, pointers: t.pointers, access: kernelsource.Access{Reads: true, Writes: true}, typed: true,
		}
		if len(t.extents) > 0 {
			p.pointers++
		}
		if n < len(k.Access) && p.pointers == 1 && len(t.extents) < 2 && k.Access[n] != (kernelsource.Access{}) {
			p.access = k.Access[n]
		}
		if n < len(k.Roles) {
			p.role = k.Roles[n]
		}
		if t.constant {
			p.access = kernelsource.Access{Reads: true}
		}
		l.parameters = append(l.parameters, p)
	}
	l.addStep()
}

// templateArguments takes the arguments that the source itself uses first, or guesses them. It makes params of the
// numbers and built-in types among them.
func (s *source) templateArguments(k kernelsource.Kernel) []string {
	var arguments []string
	if len(k.Instances) > 0 {
		arguments = slices.Clone(k.Instances[0])
	}
	for _, p := range k.Template[min(len(arguments), len(k.Template)):] {
		if p.Default != "" || len(k.Instances) > 0 {
			break
		}
		arguments = append(arguments, s.guess(p))
	}
	for n, p := range k.Template[:min(len(arguments), len(k.Template))] {
		value := arguments[n]
		builtIn, isType := dtype.Named(value)
		isType = isType && builtIn.Kind != dtype.Struct && s.find(value) == nil
		if _, err := strconv.Atoi(value); !isType && (err != nil || len(value) > 1 && value[0] == '0') {
			arguments[n] = literally(value)
			continue
		}
		name := s.declare(cmp.Or(p.Name, "T"))
		s.params = append(s.params, commented(name+": "+value, "template <"+strings.TrimSpace(p.Type+" "+p.Name)+"> "+k.Name))
		arguments[n] = "${" + name + "}"
		if isType {
			s.typeNames[arguments[n]] = element{arguments[n], builtIn}
		}
	}
	return arguments
}

func (s *source) guess(p kernelsource.Parameter) string {
	kind, _, _ := strings.Cut(p.Type, "...")
	t := s.resolve(kind, 0).element.layout
	switch {
	case kind == "typename" || kind == "class":
		return "float"
	case kind == "bool":
		return "true"
	case t == nil || !t.Kind.IsInteger():
		return blank
	case s.find(kind) != nil: // it may be an enum
		return kind + "(0)"
	}
	return "32"
}

// cType is a C++ type taken apart.
type cType struct {
	element  element
	pointers int
	extents  []string
	constant bool // what it points at in the end is const
}

func (t cType) hasKnownExtents() bool {
	return !slices.ContainsFunc(t.extents, func(extent string) bool {
		n, err := strconv.Atoi(extent)
		return err != nil || n <= 0
	})
}

// resolve takes a type apart, following typedefs.
func (s *source) resolve(spelling string, depth int) cType {
	const deepest = 32
	var t cType
	spelling, extents, isArray := strings.Cut(spelling, "[")
	if isArray {
		t.extents = strings.Split(strings.TrimSuffix(extents, "]"), "][")
	}
	outer := strings.LastIndex(spelling, ">") + 1 // stars in template arguments are not this type's
	t.pointers = strings.Count(spelling[outer:], "*")
	base, _, _ := strings.Cut(spelling[outer:], "*")
	var words []string
	for word := range strings.FieldsSeq(spelling[:outer] + " " + strings.TrimRight(base, "(&")) {
		t.constant = t.constant || word == "const"
		if !slices.Contains([]string{"const", "volatile", "struct", "class", "enum"}, word) {
			words = append(words, word)
		}
	}
	name := strings.Join(words, " ")
	own := s.find(name)
	builtIn, isBuiltIn := dtype.Named(name)
	switch {
	case s.typeNames[name].layout != nil:
		t.element = s.typeNames[name]
	case depth > deepest || strings.Contains(spelling, "(") && !isArray:
	case own != nil && own.Is != "":
		inner := s.resolve(own.Is, depth+1)
		t.element, t.pointers, t.extents = inner.element, t.pointers+inner.pointers, append(t.extents, inner.extents...)
		t.constant = inner.constant || t.constant && inner.pointers == 0
	case own != nil:
		t.element = s.declareStruct(own, depth)
	case isBuiltIn && name == strings.ToLower(name): // C++ minds the case that a job does not
		t.element = element{builtIn.Name, builtIn}
	}
	return t
}

// find returns the source's type of that name, unless several namespaces have one.
func (s *source) find(name string) *kernelsource.Type {
	name = name[strings.LastIndex(name, ":")+1:]
	var found *kernelsource.Type
	for n, t := range s.unit.Types {
		if t.Name != name || strings.TrimPrefix(strings.TrimPrefix(t.Is, "struct "), "enum ") == name {
			continue
		}
		if found != nil && (found.Is != t.Is || !slices.Equal(found.Fields, t.Fields)) {
			return nil
		}
		found = &s.unit.Types[n]
	}
	return found
}

// declareStruct adds a struct to the job's types, if the job can describe every field.
func (s *source) declareStruct(own *kernelsource.Type, depth int) element {
	const widestField = 1 << 16 // bytes; an argument writes out every element
	if e, seen := s.structs[own.Name]; seen {
		return e
	}
	s.structs[own.Name] = element{} // for a field that points at its own struct
	var fields []dtype.Field
	var lines []string
	for _, declared := range own.Fields {
		t := s.resolve(declared.Type, depth+1)
		if t.pointers > 0 {
			pointer := *dtype.Ptr.Type()
			s.pointees[&pointer] = parameter{
				declaration: declared.Type + " " + declared.Name + " in " + own.Name, element: t.element, pointers: t.pointers,
				access: kernelsource.Access{Reads: true, Writes: !t.constant},
			}
			t.element = element{dtype.Ptr.String(), &pointer}
		}
		if t.element.layout == nil || !t.hasKnownExtents() || len(t.element.layout.Leaves()) == 0 {
			return element{}
		}
		field, line := dtype.Field{Name: identifier(declared.Name), Type: t.element.layout}, quoted(t.element.name)
		for _, extent := range t.extents {
			n, _ := strconv.Atoi(extent)
			field.Count = max(field.Count, 1) * min(n, widestField+1)
			if field.Count*field.Type.Size > widestField {
				return element{}
			}
			line = "{type: " + quoted(t.element.name) + ", count: " + strconv.Itoa(field.Count) + "}"
		}
		fields, lines = append(fields, field), append(lines, "  "+quoted(field.Name)+": "+line)
	}
	e := element{name: s.declare(own.Name)}
	e.layout = dtype.NewStruct(e.name, fields)
	if len(fields) > 0 {
		s.types = append(append(s.types, e.name+":"), lines...)
	}
	s.structs[own.Name] = e
	return e
}
