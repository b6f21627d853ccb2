package loader

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// largestStruct keeps the bytes of the largest array inside 63 bits.
const largestStruct = 1 << 20

func (p *planner) declareTypes() {
	for _, entry := range p.root.Get("types").Pairs() {
		folded := strings.ToLower(entry.Key.Text)
		if other := p.types[folded]; other != nil {
			p.fail(entry.Key.Pos(), "%q is already a type: letter case is free in type names", other.name)
		} else if p.wellFormed(nameOf(entry.Key), "a type") {
			p.types[folded] = &lazy[*dtype.Type]{name: entry.Key.Text, work: func() *dtype.Type { return p.structType(entry) }}
		}
	}
}

func (p *planner) planTypes() {
	for _, entry := range p.root.Get("types").Pairs() {
		if declared := p.types[strings.ToLower(entry.Key.Text)]; declared != nil {
			declared.get(p, entry.Key.Pos())
		}
	}
}

// planTypesIn works out the job's types that a formula measures, under the spelling that it uses.
func (p *planner) planTypesIn(e *formula.Expr) {
	if len(p.types) == 0 {
		return
	}
	if e.Op == formula.Call && e.Text == "sizeof" && len(e.Args) == 1 {
		if declared := p.types[strings.ToLower(e.Args[0].Text)]; declared != nil {
			t := declared.get(p, e.Args[0].Pos)
			if t == nil {
				t = dtype.U8.Type() // its mistake has been reported
			}
			p.addType(e.Args[0].Text, t)
		}
	}
	for _, arg := range e.Args {
		p.planTypesIn(arg)
	}
}

func (p *planner) addType(name string, t *dtype.Type) {
	if p.job.Types == nil {
		p.job.Types = map[string]*dtype.Type{}
	}
	p.job.Types[name] = t
}

func (p *planner) structType(entry yamldoc.Entry) *dtype.Type {
	whole := p.is(entry.Value, yamldoc.Mapping) && len(entry.Value.Entries) > 0 && !entry.Value.Damaged
	var fields []dtype.Field
	size := int64(0)
	for _, member := range entry.Value.Entries {
		typeNode, count, ok := member.Value, int64(0), p.wellFormed(nameOf(member.Key), "a field")
		if member.Value.Kind == yamldoc.Mapping {
			typeNode, whole = member.Value.Get("type"), whole && !member.Value.Damaged
		}
		if n := member.Value.Get("count"); n != nil && ok {
			count, ok = p.wholeConstant(n, "a field's `count`", 1)
		}
		t := p.elementType(typeNode)
		if whole = whole && ok && t != nil; whole {
			size += min(max(count, 1), largestStruct+1) * int64(t.Size)
			fields = append(fields, dtype.Field{Name: member.Key.Text, Type: t, Count: int(count)})
		}
	}
	if size > largestStruct {
		p.fail(entry.Key.Pos(), "the type %q is larger than the limit of 1 MiB", entry.Key.Text)
		return nil
	}
	if !whole {
		return nil
	}
	t := dtype.NewStruct(entry.Key.Text, fields)
	p.addType(t.Name, t)
	return t
}

// elementType returns the type that a scalar names. The job's own hide the built-in ones.
func (p *planner) elementType(n *node) *dtype.Type {
	name, ok := p.name(n)
	if !ok {
		return nil
	}
	if declared := p.types[strings.ToLower(name.Text)]; declared != nil {
		return declared.get(p, name.Pos)
	}
	if t, ok := dtype.Named(name.Text); ok {
		return t
	}
	var common []string
	for _, folded := range slices.Sorted(maps.Keys(p.types)) {
		common = append(common, p.types[folded].name)
	}
	for kind := dtype.I8; kind <= dtype.Ptr; kind++ {
		common = append(common, kind.String())
	}
	mistake := p.unknown(name, "type", append(dtype.Names(), common...))
	if !strings.HasPrefix(mistake.Hint, "did you mean") {
		mistake.Hint = "the types are " + strings.Join(common, ", ") + ", and their names in C, NumPy and HIP"
	}
	mistake.Hint = p.dollarHint(name.Text, mistake.Hint)
	return nil
}
