package dtype

import "slices"

// WithFloats returns the type with another kind in place of each float that is smaller than that.
func (t *Type) WithFloats(wide Kind) *Type {
	if t.Kind.IsFloat() && t.Size < wide.Size() {
		return wide.Type()
	}
	fields := slices.Clone(t.Fields)
	for n := range fields {
		fields[n].Type = fields[n].Type.WithFloats(wide)
	}
	if slices.Equal(fields, t.Fields) {
		return t
	}
	return NewStruct(t.Name, fields)
}

// Conversion turns the elements of one type into those of another that has as many scalars, which it pairs in order.
type Conversion struct {
	to, from         []Leaf
	toSize, fromSize int
}

// NewConversion returns the conversion between two types.
func NewConversion(to, from *Type) *Conversion {
	return &Conversion{to.Leaves(), from.Leaves(), to.Size, from.Size}
}

// Apply converts all the elements of from.
func (c *Conversion) Apply(to, from []byte) {
	var floats [256]float64
	for len(from) > 0 {
		count := min(len(from)/c.fromSize, len(floats))
		for n, source := range c.from {
			target := c.to[n]
			if source.Kind.IsFloat() && target.Kind.IsFloat() {
				source.Kind.LoadFloats(floats[:count], from[source.Offset:], c.fromSize)
				target.Kind.StoreFloats(to[target.Offset:], floats[:count], c.toSize)
				continue
			}
			for k := range count {
				target.Kind.Store(to[k*c.toSize+target.Offset:], source.Kind.Load(from[k*c.fromSize+source.Offset:]))
			}
		}
		to, from = to[count*c.toSize:], from[count*c.fromSize:]
	}
}
