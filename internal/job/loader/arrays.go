package loader

import (
	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

const (
	mostAxes     = 8
	mostElements = 1 << 40
)

// array is a buffer or a global. Its value has the type and shape, which other arrays' counts may use.
type array struct {
	lazy[*plan.Array]
	yamldoc.Entry
	module  string
	element *dtype.Type // known even if the shape is not
	filled  lazy[bool]  // works out Init, after that of the arrays which it reads
}

func (p *planner) declareArrays() {
	p.layouts, p.storage = []layout{{}}, map[string]*storage{}
	for _, entry := range p.root.Get("buffers").Pairs() {
		p.declareArray(entry, "", "a buffer")
	}
	for _, module := range p.root.Get("modules").Pairs() {
		name, _ := p.text(module.Key)
		for _, entry := range module.Value.Get("globals").Pairs() {
			p.declareArray(entry, name, "a global")
		}
	}
}

func (p *planner) declareArray(entry yamldoc.Entry, module, what string) {
	name, ok := p.name(entry.Key)
	if !ok || !p.declare(name, what) {
		return
	}
	a := &array{Entry: entry, module: module}
	a.name, a.work = name.Text, func() *plan.Array { return p.arrayHeader(a) }
	a.filled.name, a.filled.work = name.Text, func() bool { return p.initialise(a) }
	p.arrays[a.name], p.arrayOrder = a, append(p.arrayOrder, a)
	isOutput := module == "" && entry.Value.Is(yamldoc.Mapping) && !entry.Value.Damaged &&
		entry.Value.Get("init") == nil && entry.Value.Get("file") == nil
	p.storage[a.name] = &storage{written: !isOutput, given: module != ""}
}

func (p *planner) planArrays() {
	for _, a := range p.arrayOrder {
		a.get(p, a.Key.Pos())
	}
	for _, a := range p.arrayOrder {
		a.filled.get(p, a.Key.Pos())
	}
}

func (p *planner) arrayHeader(a *array) *plan.Array {
	if !p.is(a.Value, yamldoc.Mapping) {
		return nil
	}
	made := &plan.Array{Name: a.name, Pos: a.Key.Pos(), Module: a.module}
	p.atMostOne(a.Value, "an array's first contents come from one of them", "init", "file")
	p.onlyBeside(a.Value, "key", "file")
	a.element = p.elementType(a.Value.Get("type"))
	shape, ok := p.declaredShape(a.Value)
	switch file, init := a.Value.Get("file"), a.Value.Get("init"); {
	case a.Value.Get("type") == nil && file == nil:
		p.needs(a.Entry, "a `type`", "for example, type: f32")
		return nil
	case file != nil && init == nil:
		ok = ok && (a.element != nil || a.Value.Get("type") == nil) && p.arrayFromFile(a, made, &shape)
	case shape != nil || !ok:
	case init.Is(yamldoc.List):
		shape, ok = listShape(init), true
	case a.module != "" && !a.Value.Damaged:
		shape = dtype.Shape{1}
	default:
		p.needs(a.Entry, "a `count` or a `shape`", "for example, count: 1024")
		return nil
	}
	if !ok || a.element == nil || !p.withinLimits(shape, a) {
		return nil
	}
	made.Type, made.Shape = a.element, shape
	p.layouts[0][a.name] = formula.ArrayType{Type: made.Type, Shape: shape}
	return made
}

// declaredShape reads `count` or `shape`. The shape is nil if there is neither.
func (p *planner) declaredShape(mapping *node) (shape dtype.Shape, ok bool) {
	entry := p.atMostOne(mapping, "the shape gives the count", "count", "shape")
	if entry.Key == nil {
		return nil, true
	}
	extents, what := []*node{entry.Value}, "`count`"
	if entry.Key.Text == "shape" {
		extents, what = entry.Value.Items, "an extent of `shape`"
	}
	ok = len(extents) > 0
	for _, n := range extents {
		extent, known := p.wholeConstant(n, what, 0)
		shape, ok = append(shape, extent), ok && known
	}
	return shape, ok
}

func (p *planner) withinLimits(shape dtype.Shape, a *array) bool {
	pos := a.Key.Pos()
	for _, key := range []string{"init", "count", "shape"} {
		if n := a.Value.Get(key); n != nil {
			pos = n.Pos()
		}
	}
	if len(shape) > mostAxes {
		p.fail(pos, "%q has %d axes, and the limit is %d", a.name, len(shape), mostAxes)
		return false
	}
	count := int64(1)
	for _, extent := range shape {
		if extent > mostElements/count {
			p.fail(pos, "%q has more elements than the limit of 2^40", a.name)
			return false
		}
		count *= max(extent, 1)
	}
	return true
}

// arrayFromFile sets an array's Init, and its type and shape where the job leaves them to the file.
func (p *planner) arrayFromFile(a *array, made *plan.Array, shape *dtype.Shape) bool {
	if made.Init = p.fileValues(a.Value); made.Init == nil {
		return false
	}
	file := made.Init.File
	stored, err := arrayfile.Open(file.Path, file.Key, a.element)
	if err == nil && *shape != nil {
		err = arrayfile.Fit(file.Path, stored, *shape)
	}
	if err != nil {
		p.fileMistake(err, a.Value.Get("file"))
		return a.element != nil && *shape != nil
	}
	if a.element = stored.Type; *shape == nil {
		*shape = stored.Shape
	}
	if len(*shape) == 0 {
		*shape = dtype.Shape{1}
	}
	return true
}

// fileValues reads a mapping's `file` and `key`.
func (p *planner) fileValues(mapping *node) *plan.Values {
	path, ok := p.location(mapping.Get("file"))
	key, keyOK := p.text(mapping.Get("key"))
	if !ok || !keyOK && mapping.Get("key") != nil || mapping.Damaged {
		return nil
	}
	return &plan.Values{Form: plan.FromFile, Pos: path.Pos, File: &plan.File{Path: path.Text, Key: key}}
}

// initialise reads an array's `init`, and puts the array in the plan after those that it reads.
func (p *planner) initialise(a *array) bool {
	if init := a.Value.Get("init"); init != nil {
		values, reads := p.contents(init, a.name)
		for _, read := range reads {
			p.arrays[read.Array].filled.get(p, read.Pos)
		}
		p.checkReads(reads)
		p.notePointers(a.name, values)
		if a.value != nil {
			a.value.Init = values
		}
	}
	if a.value == nil {
		return false
	}
	if a.module != "" {
		p.bindGlobal(a)
	}
	p.job.Arrays = append(p.job.Arrays, a.value)
	return true
}

// arrayNamed returns the array that a scalar or a key names, or nil.
func (p *planner) arrayNamed(n *node) (plan.Name, *array) {
	name, ok := p.name(n)
	if !ok {
		return name, nil
	}
	named := p.arrays[name.Text]
	if named == nil {
		p.unknownArray(name)
	}
	return name, named
}

func (p *planner) unknownArray(name plan.Name) {
	var names []string
	for _, a := range p.arrayOrder {
		names = append(names, a.name)
	}
	mistake := p.unknown(name, "array", names)
	if len(names) == 0 {
		mistake.Hint = "declare it under `buffers`, or under a module's `globals`"
	}
	mistake.Hint = p.dollarHint(name.Text, mistake.Hint)
}
