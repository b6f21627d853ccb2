package fill

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// compiler matches values with the scalars that they are for. Offsets are those in the recipe's constants.
type compiler struct {
	recipe   *Recipe
	scope    *formula.Scope
	problems diag.List

	leafCount int
	allLeaves []dtype.Leaf // once an element has left some out
	named     []int        // the offsets within the element of the scalars that have a value
	elements  int          // how many have been compiled
	itemUses  int          // how many formulas have read `item`

	// One formula may serve many scalars in a row.
	lastFormula *plan.Formula
	lastProgram *formula.Program
}

func (c *compiler) refuse(problem *diag.Error) {
	if len(c.problems) < mostProblems {
		c.problems = append(c.problems, problem)
	}
}

// NamesAll reports whether the values name every scalar of every element.
func (r *Recipe) NamesAll() bool { return r.leaves == nil }

func (c *compiler) element(values *plan.Values, offset int64) {
	r := c.recipe
	c.named = c.named[:0]
	c.value(values, r.over.Type, offset)
	if r.over.Type.Kind != dtype.Struct {
		return
	}
	if c.elements++; c.elements == 1 {
		c.leafCount = r.over.Type.LeafCount()
	}
	if r.leaves == nil && len(c.named) == c.leafCount {
		return
	}
	if r.leaves == nil {
		c.allLeaves = r.over.Type.Leaves()
		r.leaves = slices.Repeat([][]dtype.Leaf{c.allLeaves}, c.elements-1)
	}
	slices.Sort(c.named)
	var leaves []dtype.Leaf
	if len(r.leaves) > 0 {
		leaves = r.leaves[len(r.leaves)-1] // items mostly name the same fields, and then share them
	}
	if !slices.EqualFunc(leaves, c.named, func(leaf dtype.Leaf, offset int) bool { return leaf.Offset == offset }) {
		leaves = make([]dtype.Leaf, len(c.named))
		for n, offset := range c.named {
			found, _ := slices.BinarySearchFunc(c.allLeaves, offset, func(leaf dtype.Leaf, offset int) int { return cmp.Compare(leaf.Offset, offset) })
			leaves[n] = c.allLeaves[found]
		}
	}
	r.leaves = append(r.leaves, leaves)
}

func (c *compiler) value(values *plan.Values, t *dtype.Type, offset int64) {
	switch {
	case values.IsWhole():
		c.refuse(diag.At(values.Pos, "a file gives a whole array, and cannot give a part of one"))
	case t.Kind == dtype.Struct:
		c.structValue(values, t, offset)
	case values.Form == plan.FromFields:
		c.refuse(diag.At(values.Pos, "%s has no fields, and takes a formula, not a mapping", t.Name))
	case values.Form == plan.FromList:
		c.refuse(diag.At(values.Pos, "expected one value of type %s, and found a list", t.Name))
	default:
		c.named = append(c.named, int(offset%int64(c.recipe.over.Type.Size)))
		if values.Form == plan.FromPointer {
			c.pointer(values, t.Kind, offset)
		} else {
			c.scalar(values.Formula, t.Kind, offset)
		}
	}
}

// structValue takes a mapping, a list with an item for each field, another struct, or one value for all fields.
func (c *compiler) structValue(values *plan.Values, t *dtype.Type, offset int64) {
	switch values.Form {
	case plan.FromFields:
		for _, given := range values.Fields {
			if field, ok := t.Field(given.Name.Text); ok {
				c.field(given.Values, field, offset)
			} else {
				c.refuse(diag.At(given.Name.Pos, "%s has no field %q", t.Name, given.Name.Text).
					WithHint("%s", diag.Suggest(given.Name.Text, "fields", t.FieldNames())))
			}
		}
	case plan.FromList:
		if len(values.List) != len(t.Fields) {
			c.refuse(diag.At(values.Pos, "the list has %d values, and %s has %d fields", len(values.List), t.Name, len(t.Fields)).
				WithHint("a mapping can leave fields out"))
			return
		}
		for n, field := range t.Fields {
			c.field(values.List[n], field, offset)
		}
	default:
		var copied *dtype.Type
		if values.Form == plan.FromFormula && values.Formula.Expr.Op != formula.Literal {
			copied = formula.StructAt(values.Formula.Expr, c.scope)
		}
		for _, field := range t.Fields {
			if copied != nil && copied.Name == t.Name {
				c.copyField(fieldOf(values, field), field, offset)
			} else {
				c.field(values, field, offset)
			}
		}
	}
}

// fieldOf turns a formula for a struct, P[i], into values for one of its fields: P[i].mass, or P[i].trail[0] and so on.
func fieldOf(whole *plan.Values, field dtype.Field) *plan.Values {
	member := &formula.Expr{Op: formula.Member, Text: field.Name, Args: []*formula.Expr{whole.Formula.Expr}, Pos: whole.Pos}
	if field.Count == 0 {
		return partOf(whole, member)
	}
	return elementsOf(whole, member, field.Count)
}

func partOf(whole *plan.Values, part *formula.Expr) *plan.Values {
	return &plan.Values{Form: plan.FromFormula, Pos: whole.Pos, Formula: &plan.Formula{Text: whole.Formula.Text, Pos: whole.Pos, Expr: part}}
}

// elementsOf lists the members of an array field that is part of whole.
func elementsOf(whole *plan.Values, field *formula.Expr, count int) *plan.Values {
	list := &plan.Values{Form: plan.FromList, Pos: whole.Pos}
	for n := range int64(count) {
		index := &formula.Expr{Op: formula.Literal, Number: dtype.Int(n), Pos: whole.Pos}
		list.List = append(list.List, partOf(whole, &formula.Expr{Op: formula.Index, Args: []*formula.Expr{field, index}, Pos: whole.Pos}))
	}
	return list
}

// field takes, for an array field, a list or one value for all its members.
func (c *compiler) field(values *plan.Values, field dtype.Field, offset int64) {
	if field.Count > 0 && values.Form == plan.FromFormula && formula.LengthAt(values.Formula.Expr, c.scope) == int64(field.Count) {
		c.copyField(elementsOf(values, values.Formula.Expr, field.Count), field, offset)
		return
	}
	isList := field.Count > 0 && values.Form == plan.FromList
	if isList && len(values.List) != field.Count {
		c.refuse(diag.At(values.Pos, "the list has %d values, and the field %s has %d", len(values.List), field.Name, field.Count))
		return
	}
	outer, named, cells, itemUses := c.scope.Item, len(c.named), len(c.recipe.cells), c.itemUses
	for n := range max(field.Count, 1) {
		if n == 1 && !isList && len(c.recipe.cells) == cells && c.itemUses == itemUses {
			c.repeatFirst(field, offset, named)
			break
		}
		if n == 1 {
			c.recipe.cells = slices.Grow(c.recipe.cells, (field.Count-1)*(len(c.recipe.cells)-cells))
		}
		member := values
		if isList {
			member = values.List[n]
		}
		if field.Count > 0 {
			c.scope.Item = new(int64(n))
		}
		c.value(member, field.Type, offset+int64(field.Offset+n*field.Type.Size))
	}
	c.scope.Item = outer
}

// repeatFirst gives all the members of an array field the constants of the first, which c.named lists from that place on.
func (c *compiler) repeatFirst(field dtype.Field, offset int64, named int) {
	size, first := field.Type.Size, c.named[named:]
	members := c.recipe.constants[offset+int64(field.Offset):][:field.Count*size]
	for done := size; done < len(members); done *= 2 {
		copy(members[done:], members[:done])
	}
	c.named = slices.Grow(c.named, (field.Count-1)*len(first))
	for n := 1; n < field.Count; n++ {
		for _, at := range first {
			c.named = append(c.named, at+n*size)
		}
	}
}

// copyField takes the parts of something that is copied whole. In them, `item` keeps the meaning that it had there.
func (c *compiler) copyField(parts *plan.Values, field dtype.Field, offset int64) {
	if field.Count == 0 {
		c.value(parts, field.Type, offset+int64(field.Offset))
	}
	for n, part := range parts.List {
		c.value(part, field.Type, offset+int64(field.Offset+n*field.Type.Size))
	}
}

// program returns nil for a formula with mistakes.
func (c *compiler) program(f *plan.Formula) *formula.Program {
	if f != c.lastFormula || c.lastProgram != nil && c.lastProgram.UsesItem() {
		program, err := formula.Compile(f.Expr, c.scope)
		c.problems.Add(err)
		if err == nil {
			c.recipe.addReads(program.Reads())
		}
		c.lastFormula, c.lastProgram = f, program
	}
	if c.lastProgram != nil && c.lastProgram.UsesItem() {
		c.itemUses++
	}
	return c.lastProgram
}

func (c *compiler) scalar(f *plan.Formula, kind dtype.Kind, offset int64) {
	value, isConstant := f.Expr.Number, f.Expr.Op == formula.Literal // the items of a long list need no program
	given := value.Kind
	var program *formula.Program
	if !isConstant {
		program = c.program(f)
		if program == nil {
			return
		}
		value, isConstant = program.Constant()
		given = program.Kind()
	}
	switch {
	case given == dtype.F64 && kind == dtype.Bool:
		c.refuse(diag.At(f.Pos, "this is a float, and the type is bool").WithHint("compare it with something: x > 0.5"))
	case given == dtype.F64 && !kind.IsFloat():
		c.refuse(diag.At(f.Pos, "this is a float, and the type is %s, an integer", kind).
			WithHint("write %s(x), which truncates, or %[1]s(round(x))", kind))
	case !isConstant:
		c.recipe.cells = append(c.recipe.cells, cell{offset: offset, kind: kind, program: program})
	case !kind.Holds(value) && !c.scope.Dormant:
		least, greatest := kind.Range()
		c.refuse(diag.At(f.Pos, "%s is outside the range of %s, %s to %s", value, kind, least, greatest).
			WithHint("a cast makes it fit: %s(%s) is %s", kind, value, kind.Cast(value)))
	default:
		kind.Store(c.recipe.constants[offset:], value)
	}
}

func (c *compiler) pointer(values *plan.Values, kind dtype.Kind, offset int64) {
	pointer := values.Pointer
	array, declared := c.scope.Arrays[pointer.Array]
	switch {
	case kind != dtype.Ptr:
		c.refuse(diag.At(values.Pos, "this is a pointer, and the type is %s, not ptr", kind))
	case pointer.Array == "":
	case !declared:
		c.refuse(diag.At(values.Pos, "unknown array %q", pointer.Array).
			WithHint("%s", diag.Suggest(pointer.Array, "arrays", slices.Collect(maps.Keys(c.scope.Arrays)))))
	default:
		program := c.program(cmp.Or(pointer.Offset, noOffset))
		if program == nil {
			return
		}
		into := &target{array, pointer.Array, values.Pos}
		if value, isConstant := program.Constant(); isConstant {
			if _, problem := into.byteOffset(value); problem != nil {
				c.refuse(problem)
			}
		}
		c.recipe.cells = append(c.recipe.cells, cell{offset, kind, program, into})
	}
}

var noOffset = &plan.Formula{Expr: &formula.Expr{Op: formula.Literal, Number: dtype.Int(0)}}

// byteOffset allows a pointer just past the end, as C does.
func (t *target) byteOffset(elements dtype.Number) (int64, *diag.Error) {
	offset, isWhole := elements.Whole()
	if !isWhole || offset < 0 || offset > t.Shape.Count() {
		return 0, diag.At(t.pos, "a pointer's offset in %s must be a whole number from 0 to %d, and is %s", t.name, t.Shape.Count(), elements)
	}
	return offset * int64(t.Type.Size), nil
}
