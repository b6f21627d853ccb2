package bind

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
)

// takeOffsets moves a struct's members to where the compiler has the fields of their names, and reports whether it did. It
// leaves them alone unless each is such a field, of the member's size, and together they leave no room for another.
// path is the struct's own, and place is where it lies in the whole argument.
func (a *argument) takeOffsets(p parameter, path string, place device.Field) bool {
	if a.IsList {
		return a.takeElementOffsets(p, path, place)
	}
	places := make([]device.Field, len(a.members))
	for n, member := range a.members {
		field, known := p.Fields[a.MemberPath(path, n)]
		// A member whose own fields do not correspond keeps its layout, which must then fit.
		if !known || !member.clone().takeOffsets(p, a.MemberPath(path, n), field) && member.size != field.Size {
			return false
		}
		places[n] = field
	}
	if len(places) == 0 || !leavesOnlyPadding(places, place, p.Align) {
		return false
	}
	for n, member := range a.members {
		member.takeOffsets(p, a.MemberPath(path, n), places[n])
		member.offset = places[n].Offset - place.Offset
	}
	a.size = place.Size
	return true
}

func (a *argument) takeElementOffsets(p parameter, path string, place device.Field) bool {
	stride := place.Size / len(a.members)
	placeOf := func(n int) device.Field { return device.Field{Offset: place.Offset + n*stride, Size: stride} }
	for n, member := range a.members {
		if !member.clone().takeOffsets(p, a.MemberPath(path, n), placeOf(n)) {
			return false
		}
	}
	for n, member := range a.members {
		member.takeOffsets(p, a.MemberPath(path, n), placeOf(n))
		member.offset = n * stride
	}
	a.size = place.Size
	return true
}

func (a *argument) clone() *argument {
	copied := *a
	copied.members = make([]*argument, len(a.members))
	for n, member := range a.members {
		copied.members[n] = member.clone()
	}
	return &copied
}

// leavesOnlyPadding reports whether alignment alone, of at most align, explains each gap between fields.
func leavesOnlyPadding(fields []device.Field, whole device.Field, align int) bool {
	fields = slices.SortedFunc(slices.Values(fields), func(a, b device.Field) int { return a.Offset - b.Offset })
	end := whole.Offset
	for _, next := range append(fields, device.Field{Offset: whole.Offset + whole.Size}) {
		if gap := next.Offset - end; gap < 0 || gap > 0 && gap >= min(align, next.Offset&-next.Offset) {
			return false
		}
		end = next.Offset + next.Size
	}
	return true
}
