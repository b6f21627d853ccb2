package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// largestStruct keeps the bytes of the largest array inside 63 bits.
const largestStruct = 1 << 20

func (r *arrayReader) declareTypes() {
	r.types = map[string]*lazy[*dtype.Type]{}
	for _, entry := range r.root.Get("types").Pairs() {
		folded := strings.ToLower(entry.Key.Text)
		if other := r.types[folded]; other != nil {
			r.Fail(entry.Key.Pos(), "%q is already a type: letter case is free in type names", other.name)
		} else if r.wellFormed(nameOf(entry.Key), "a type") {
			r.types[folded] = &lazy[*dtype.Type]{name: entry.Key.Text, work: func() *dtype.Type { return r.structType(entry) }}
		}
	}
}

func (r *arrayReader) planTypes() {
	for _, entry := range r.root.Get("types").Pairs() {
		if declared := r.types[strings.ToLower(entry.Key.Text)]; declared != nil {
			declared.get(&r.formReader, entry.Key.Pos())
		}
	}
}

func (r *arrayReader) structType(entry yamldoc.Entry) *dtype.Type {
	whole := r.Is(entry.Value, yamldoc.Mapping) && len(entry.Value.Entries) > 0 && !entry.Value.Damaged
	var fields []dtype.Field
	size := int64(0)
	for _, member := range entry.Value.Entries {
		typeNode, count, ok := member.Value, int64(0), r.wellFormed(nameOf(member.Key), "a field")
		if member.Value.Kind == yamldoc.Mapping {
			typeNode, whole = member.Value.Get("type"), whole && !member.Value.Damaged
		}
		if n := member.Value.Get("count"); n != nil && ok {
			count, ok = r.WholeConstant(n, "a field's `count`", 1)
		}
		t := r.elementType(typeNode)
		whole = whole && ok && t != nil
		if whole {
			size += min(max(count, 1), largestStruct+1) * int64(t.Size)
			fields = append(fields, dtype.Field{Name: member.Key.Text, Type: t, Count: int(count)})
		}
	}
	if size > largestStruct {
		r.Fail(entry.Key.Pos(), "the type %q is larger than the limit of 1 MiB", entry.Key.Text)
		return nil
	}
	if !whole {
		return nil
	}
	t := dtype.NewStruct(entry.Key.Text, fields)
	r.addType(t.Name, t)
	return t
}

// elementType returns the type that a scalar names. The job's own hide the built-in ones.
func (r *arrayReader) elementType(n *node) *dtype.Type {
	name, ok := r.Name(n)
	if !ok {
		return nil
	}
	if declared := r.types[strings.ToLower(name.Text)]; declared != nil {
		return declared.get(&r.formReader, name.Pos)
	}
	if t, ok := dtype.Named(name.Text); ok {
		return t
	}
	var common []string
	for _, folded := range slices.Sorted(maps.Keys(r.types)) {
		common = append(common, r.types[folded].name)
	}
	for kind := dtype.I8; kind <= dtype.Ptr; kind++ {
		common = append(common, kind.String())
	}
	candidates := append(dtype.Names(), common...)
	mistake := r.unknown(name, "type", candidates)
	if _, isNear := diag.Nearest(name.Text, candidates); !isNear {
		mistake.Hint = "the types are " + strings.Join(common, ", ") + ", and their names in C, NumPy and HIP"
	}
	if holder := map[string]string{"f4e2m1": "u8, two to a byte", "tf32": "f32"}[strings.ToLower(name.Text)]; holder != "" {
		mistake.Hint = name.Text + " is only for casts, `bits` and `from_bits`: an array holds it as " + holder
	}
	mistake.Hint = r.dollarHint(name.Text, mistake.Hint)
	return nil
}
