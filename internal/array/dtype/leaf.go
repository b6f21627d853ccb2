package dtype

import (
	"fmt"
	"slices"
	"sort"
	"strings"
)

// Leaf is one scalar inside an element. An element may have a million, so its name is worked out only when asked for.
type Leaf struct {
	Kind   Kind
	Offset int
	in     *Type
}

// Path names the leaf in its element: ".pos.x", ".trail[2]". It is empty for a scalar element.
func (l Leaf) Path() string { return l.path(true) }

// FieldPath is Path without its subscripts.
func (l Leaf) FieldPath() string { return l.path(false) }

func (l Leaf) path(subscripts bool) string {
	var path strings.Builder
	for t, offset := l.in, l.Offset; t != nil && t.Kind == Struct; {
		field := t.Fields[sort.Search(len(t.Fields), func(n int) bool { return t.Fields[n].Offset > offset })-1]
		offset -= field.Offset
		path.WriteString("." + field.Name)
		if field.Count > 0 && subscripts {
			fmt.Fprintf(&path, "[%d]", offset/field.Type.Size)
		}
		t, offset = field.Type, offset%field.Type.Size
	}
	return path.String()
}

// Leaves lists the scalars of one element, in memory order.
func (t *Type) Leaves() []Leaf { return t.appendLeaves(make([]Leaf, 0, t.LeafCount()), t, 0) }

func (t *Type) appendLeaves(leaves []Leaf, in *Type, offset int) []Leaf {
	if t.Kind != Struct {
		return append(leaves, Leaf{t.Kind, offset, in})
	}
	for _, field := range t.Fields {
		start := len(leaves)
		leaves = field.Type.appendLeaves(leaves, in, offset+field.Offset)
		first := leaves[start:]
		for n := 1; n < field.Count; n++ {
			for _, leaf := range first {
				leaf.Offset += n * field.Type.Size
				leaves = append(leaves, leaf)
			}
		}
	}
	return leaves
}

// LeafCount is how many Leaves there are.
func (t *Type) LeafCount() (count int) {
	if t.Kind != Struct {
		return 1
	}
	for _, field := range t.Fields {
		count += max(field.Count, 1) * field.Type.LeafCount()
	}
	return count
}

// Contains reports whether any leaf is of such a kind.
func (t *Type) Contains(such func(Kind) bool) bool {
	if t.Kind != Struct {
		return such(t.Kind)
	}
	return slices.ContainsFunc(t.Fields, func(field Field) bool { return field.Type.Contains(such) })
}
