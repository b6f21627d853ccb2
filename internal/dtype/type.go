package dtype

// Type is an element type: a scalar, or a struct in C layout. It is plain data and is copied
// between processes, so compare types with Equal.
type Type struct {
	Name        string
	Kind        Kind
	Size, Align int
	Fields      []Field
}

// Field is a member of a struct.
type Field struct {
	Name   string
	Type   *Type
	Count  int // the length of an array field; 0 for a plain one
	Offset int
}

// Leaf is one scalar inside an element.
type Leaf struct {
	Path   string // ".pos.x", ".trail[2]"; empty for a scalar element
	Kind   Kind
	Offset int
}

// Named returns the built-in type with this name, in any letter case and in C's, NumPy's or HIP's spelling.
func Named(name string) (*Type, bool) { panic("contract") }

// Names lists the spellings that Named knows, for suggestions.
func Names() []string { panic("contract") }

// NewStruct lays the fields out in order as C does, setting their offsets.
func NewStruct(name string, fields []Field) *Type { panic("contract") }

// Equal reports whether two types are the same scalar, or structs with the same fields.
func (t *Type) Equal(other *Type) bool { panic("contract") }

// Leaves lists the scalars of one element, in memory order.
func (t *Type) Leaves() []Leaf { panic("contract") }

// Poison returns the bytes that an unwritten array of this type repeats from its start: a whole number of elements.
func (t *Type) Poison() []byte { panic("contract") }
