package arrayfile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// largestElement keeps a small header from asking for much memory.
const largestElement = 64 << 10

var errLargeElement = fmt.Errorf("its elements are past the limit of %d bytes each", largestElement)

// numpyCodes has the kinds that NumPy has. The others are stored as unsigned bit patterns.
var numpyCodes = map[dtype.Kind]string{
	dtype.I8: "i1", dtype.I16: "i2", dtype.I32: "i4", dtype.I64: "i8",
	dtype.U8: "u1", dtype.U16: "u2", dtype.U32: "u4", dtype.U64: "u8",
	dtype.F16: "f2", dtype.F32: "f4", dtype.F64: "f8", dtype.Bool: "b1",
}

// parseDescr reads NumPy's description of a dtype: a string for a scalar, and a list of fields for a struct.
func parseDescr(descr literal) (*element, error) {
	switch descr.form {
	case stringForm:
		return parseScalar(descr.text)
	case '[':
		return parseStruct(descr.items)
	}
	return nil, errMalformed
}

func parseScalar(descr string) (*element, error) {
	code, bigEndian := strings.TrimLeft(descr, "<>|="), strings.HasPrefix(descr, ">")
	for kind, known := range numpyCodes {
		if code == known {
			return &element{kind: kind, size: kind.Size(), bigEndian: bigEndian}, nil
		}
	}
	switch {
	case code == "c8":
		return vectorOf(&element{kind: dtype.F32, size: 4, bigEndian: bigEndian}, 2), nil
	case code == "c16":
		return vectorOf(&element{kind: dtype.F64, size: 8, bigEndian: bigEndian}, 2), nil
	case code == "f1": // how ml_dtypes saves float8_e5m2
		return &element{size: 1}, nil
	case strings.HasPrefix(code, "V"):
		size, err := strconv.Atoi(code[1:])
		if err != nil || size < 1 {
			return nil, errMalformed
		}
		if size > largestElement {
			return nil, errLargeElement
		}
		return &element{size: size, bigEndian: bigEndian}, nil
	case strings.HasPrefix(code, "O"):
		return nil, diag.New(diag.Job, "it holds pickled Python objects, which are never loaded").
			WithHint("save an array of numbers, as in numpy.save(path, numpy.asarray(x, dtype=numpy.float32))")
	}
	return nil, fmt.Errorf("it holds NumPy's type %.40q, which no array can have", descr)
}

func parseStruct(fields []literal) (*element, error) {
	e := &element{kind: dtype.Struct}
	named := map[string]bool{}
	for _, field := range fields {
		m, err := parseField(field)
		if err != nil {
			return nil, err
		}
		m.offset = e.size
		e.size += m.element.size * max(m.count, 1)
		if e.size > largestElement {
			return nil, errLargeElement
		}
		if m.name == "" && m.element.kind == dtype.None {
			continue // padding
		}
		if named[m.name] {
			return nil, fmt.Errorf("its structs have two fields named %.40q", m.name)
		}
		named[m.name] = true
		e.members = append(e.members, m)
	}
	if len(e.members) == 0 {
		return nil, errors.New("its structs have no fields")
	}
	return e, nil
}

// parseField reads (name, descr) or (name, descr, shape), where name may be (title, name).
func parseField(field literal) (member, error) {
	if field.form != '(' || len(field.items) < 2 || len(field.items) > 3 {
		return member{}, errMalformed
	}
	name := field.items[0]
	if len(name.items) == 2 {
		name = name.items[1]
	}
	const longestName = 128
	if name.form != stringForm || len(name.text) > longestName {
		return member{}, errMalformed
	}
	e, err := parseDescr(field.items[1])
	m := member{name: name.text, element: e}
	if err != nil || len(field.items) == 2 {
		return m, err
	}
	extents, err := field.items[2].extents()
	for _, extent := range extents {
		if extent < 1 {
			return m, fmt.Errorf("its field %.40q is empty", m.name)
		}
		if extent > int64(largestElement/max(m.count, 1)) {
			return m, errLargeElement
		}
		m.count = max(m.count, 1) * int(extent)
	}
	return m, err
}

// formatDescr is the reverse of parseDescr. Padding is an unnamed field of untyped bytes, as NumPy writes it.
func formatDescr(t *dtype.Type) string {
	if t.Kind != dtype.Struct {
		code, ok := numpyCodes[t.Kind]
		if !ok {
			code = fmt.Sprint("u", t.Size)
		}
		if t.Size == 1 {
			return "'|" + code + "'"
		}
		return "'<" + code + "'"
	}
	var fields []string
	end := 0
	padTo := func(offset int) {
		if offset > end {
			fields = append(fields, fmt.Sprintf("('', '|V%d')", offset-end))
		}
	}
	for _, field := range t.Fields {
		padTo(field.Offset)
		shape := ""
		if field.Count > 0 {
			shape = fmt.Sprintf(", (%d,)", field.Count)
		}
		fields = append(fields, fmt.Sprintf("(%+q, %s%s)", field.Name, formatDescr(field.Type), shape))
		end = field.Offset + field.Type.Size*max(field.Count, 1)
	}
	padTo(t.Size)
	return "[" + strings.Join(fields, ", ") + "]"
}
