package planner

import (
	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

const (
	mostAxes     = 8
	mostElements = 1 << 40
)

// arrayReader reads types, arrays and the values that arrays are given.
type arrayReader struct{ formulaReader }

// array is a buffer or a global. Its value has the type and shape, which other arrays' counts may use.
type array struct {
	lazy[*plan.Array]
	yamldoc.Entry
	module  string
	element *dtype.Type // known even if the shape is not
	filled  lazy[bool]  // works out Init, after that of the arrays which it reads
}

func (r *arrayReader) declareArrays() {
	r.arrays, r.layouts = map[string]*array{}, layouts{{}}
	for _, entry := range r.root.Get("buffers").Pairs() {
		r.declareArray(entry, "", aBuffer)
	}
	for _, module := range r.root.Get("modules").Pairs() {
		name, _ := r.Text(module.Key)
		for _, entry := range module.Value.Get("globals").Pairs() {
			r.declareArray(entry, name, aGlobal)
		}
	}
}

func (r *arrayReader) declareArray(entry yamldoc.Entry, module, what string) {
	name, ok := r.Name(entry.Key)
	if !ok || !r.declare(name, what) {
		return
	}
	a := &array{Entry: entry, module: module}
	a.name, a.work = name.Text, func() *plan.Array { return r.arrayHeader(a) }
	a.filled.name, a.filled.work = name.Text, func() bool { return r.initialise(a) }
	r.arrays[a.name], r.arrayOrder = a, append(r.arrayOrder, a)
}

func (r *arrayReader) planArrays() {
	for _, a := range r.arrayOrder {
		a.get(&r.formReader, a.Key.Pos())
	}
	for _, a := range r.arrayOrder {
		a.filled.get(&r.formReader, a.Key.Pos())
	}
}

func (r *arrayReader) arrayHeader(a *array) *plan.Array {
	if !r.Is(a.Value, yamldoc.Mapping) {
		return nil
	}
	made := &plan.Array{Name: a.name, Pos: a.Key.Pos(), Module: a.module, Incomplete: a.Value.Damaged}
	r.AtMostOne(a.Value, "an array's first contents come from one of them", "init", "file")
	r.onlyBeside(a.Value, "key", "file")
	a.element = r.elementType(a.Value.Get("type"))
	shape, ok := r.declaredShape(a.Value)
	switch file, init := a.Value.Get("file"), a.Value.Get("init"); {
	case a.Value.Get("type") == nil && file == nil:
		r.Needs(a.Entry, "a `type`", "for example, type: f32")
		return nil
	case file != nil && init == nil:
		ok = ok && (a.element != nil || a.Value.Get("type") == nil) && r.arrayFromFile(a, made, &shape)
	case shape != nil || !ok:
	case init.Is(yamldoc.List):
		shape, ok = listShape(init), true
	case a.module != "" && !a.Value.Damaged:
		shape = dtype.Shape{1}
	default:
		r.Needs(a.Entry, "a `count` or a `shape`", "for example, count: 1024")
		return nil
	}
	if !ok || a.element == nil || !r.withinLimits(shape, a) {
		return nil
	}
	made.Type, made.Shape = a.element, shape
	r.placement(a.Value, made)
	r.layouts[0][a.name] = made.ArrayType()
	return made
}

// declaredShape reads `count` or `shape`. The shape is nil if there is neither.
func (r *arrayReader) declaredShape(mapping *node) (shape dtype.Shape, ok bool) {
	entry := r.AtMostOne(mapping, "the shape gives the count", "count", "shape")
	if entry.Key == nil {
		return nil, true
	}
	extents, what := []*node{entry.Value}, "`count`"
	if entry.Key.Text == "shape" {
		extents, what = entry.Value.Items, "an extent of `shape`"
	}
	ok = len(extents) > 0
	for _, n := range extents {
		extent, known := r.WholeConstant(n, what, 0)
		shape, ok = append(shape, extent), ok && known
	}
	return shape, ok
}

func (r *arrayReader) withinLimits(shape dtype.Shape, a *array) bool {
	pos := a.Key.Pos()
	for _, key := range []string{"init", "count", "shape"} {
		if n := a.Value.Get(key); n != nil {
			pos = n.Pos()
		}
	}
	if len(shape) > mostAxes {
		r.Fail(pos, "%q has %d axes, and the limit is %d", a.name, len(shape), mostAxes)
		return false
	}
	count := int64(1)
	for _, extent := range shape {
		if extent > mostElements/count {
			r.Fail(pos, "%q has more elements than the limit of 2^40", a.name)
			return false
		}
		count *= max(extent, 1)
	}
	return true
}

// arrayFromFile sets an array's Init, and its type and shape where the job leaves them to the file.
func (r *arrayReader) arrayFromFile(a *array, made *plan.Array, shape *dtype.Shape) bool {
	made.Init = r.fileValues(a.Value)
	if made.Init == nil {
		return false
	}
	file := made.Init.File
	stored, err := arrayfile.Open(file.Path, file.Key, a.element)
	if err == nil && *shape != nil {
		err = arrayfile.Fit(file.Path, stored, *shape)
	}
	if err != nil {
		r.fileMistake(err, a.Value.Get("file"))
		return a.element != nil && *shape != nil
	}
	a.element = stored.Type
	if *shape == nil {
		*shape = stored.Shape
	}
	if len(*shape) == 0 {
		*shape = dtype.Shape{1}
	}
	return true
}

// fileValues reads a mapping's `file` and `key`.
func (r *arrayReader) fileValues(mapping *node) *plan.Values {
	path, ok := r.location(mapping.Get("file"))
	key, keyOK := r.Text(mapping.Get("key"))
	if !ok || !keyOK && mapping.Get("key") != nil || mapping.Damaged {
		return nil
	}
	return &plan.Values{Form: plan.FromFile, Pos: path.Pos, File: &plan.File{Path: path.Text, Key: key}}
}

// initialise reads an array's `init`, and puts the array in the plan after those that it reads.
func (r *arrayReader) initialise(a *array) bool {
	if init := a.Value.Get("init"); init != nil {
		values, reads := r.readContents(init, a.name)
		for _, read := range reads {
			r.arrays[read.Array].filled.get(&r.formReader, read.Pos)
		}
		r.noteReads(reads)
		if reads := r.takeReads(); a.value != nil {
			a.value.Init, a.value.Reads = values, reads
		}
	}
	if a.value == nil {
		return false
	}
	r.job.Arrays = append(r.job.Arrays, a.value)
	return true
}

// ArrayNamed reads the name of an array from a scalar or a key.
func (r *arrayReader) ArrayNamed(n *node) (plan.Name, bool) {
	name, ok := r.Name(n)
	if ok && r.arrays[name.Text] == nil {
		r.unknownArray(name)
		return name, false
	}
	return name, ok
}

// IsGlobal reports whether an array is a module's, and not a buffer.
func (r *arrayReader) IsGlobal(name string) bool { return r.declared[name].what == aGlobal }

func (r *arrayReader) unknownArray(name plan.Name) {
	var names []string
	for _, a := range r.arrayOrder {
		names = append(names, a.name)
	}
	mistake := r.unknown(name, "array", names)
	if len(names) == 0 {
		mistake.Hint = "declare it under `buffers`, or under a module's `globals`"
	}
	mistake.Hint = r.dollarHint(name.Text, mistake.Hint)
}
