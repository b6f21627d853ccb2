package codeobject

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

const (
	longestSymbol = 1 << 16 // longer ones are left mangled
	mostArgBytes  = 1 << 20 // far above any device's limit
)

// newSignature describes a kernel from its parameters' layout and, if it is mangled, its symbol.
func newSignature(symbol string, params []device.Param, resources device.Resources) (*device.Signature, error) {
	name, types, _ := declaration(symbol)
	end := 0
	for n := range params {
		param := &params[n]
		if param.Offset < end || param.Offset+param.Size > mostArgBytes {
			return nil, damaged("file", "parameter %d of kernel %q is out of place", n+1, symbol)
		}
		end = param.Offset + param.Size
		if len(types) == len(params) {
			typed := paramOf(types[n])
			param.CType = typed.CType
			if typed.Kind == dtype.Struct || typed.Kind != dtype.None && typed.Kind.Size() == param.Size {
				param.Kind, param.Pointee = typed.Kind, typed.Pointee
			}
		}
		if param.Kind == dtype.None && !slices.Contains([]int{1, 2, 4, 8}, param.Size) {
			param.Kind = dtype.Struct
		}
	}
	return &device.Signature{Name: name, Symbol: symbol, Params: params, Resources: resources}, nil
}

// isUsersVariable leaves out string literals, and what the vendors' headers and libraries define, or gpujob's stand-ins.
func isUsersVariable(symbol string) bool {
	prefixes := []string{"$", ".", "__unnamed_", "__cudart_", "__hip_", "_ZN17__HIP_Coordinates"}
	return !IsHeadersConstant(symbol) && !strings.Contains(symbol, "6gpujob") &&
		!slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
}

// IsHeadersConstant reports whether a symbol is a constant of gpujob's headers, or of those built into NVRTC 12.0, which
// NVRTC stores as a variable.
func IsHeadersConstant(symbol string) bool {
	return strings.HasPrefix(symbol, "_ZN6gpujob") || strings.HasSuffix(symbol, "6gpujob9warp_sizeE") || strings.Contains(symbol, "2nv6target")
}

func newGlobal(symbol string, bytes int64) *device.Global {
	name, _, _ := declaration(symbol)
	return &device.Global{Name: name, Symbol: symbol, Bytes: bytes}
}

// ParamTypes returns the CType, Kind and Pointee of each parameter of a mangled function. Given an instance of
// `template <class F> signature_of`, it returns those of the function that F points to. A class and an enum look
// alike in a symbol, so the Kind of both is None.
func ParamTypes(mangled string) ([]device.Param, error) {
	tree := demangled(mangled)
	if typed, ok := tree.(*demangle.Typed); ok {
		tree = typed.Type
		if isSignatureOf(typed.Name) {
			tree = typed.Name
		}
	}
	if isSignatureOf(tree) {
		tree = unqualified(tree.(*demangle.Template).Args[0])
		if isIndirect(tree) {
			tree = pointee(tree)
		}
	}
	types, ok := parameters(tree)
	if !ok {
		return nil, diag.New(diag.Job, "the symbol %q does not give a function's parameters", mangled)
	}
	params := make([]device.Param, len(types))
	for n, t := range types {
		params[n] = paramOf(t)
	}
	return params, nil
}

func isSignatureOf(name demangle.AST) bool {
	template, ok := name.(*demangle.Template)
	return ok && len(template.Args) == 1 && strings.HasSuffix(spell(template.Name), "signature_of")
}

// demangled returns nil for a symbol that is not mangled.
func demangled(symbol string) demangle.AST {
	if len(symbol) > longestSymbol {
		return nil
	}
	tree, _ := demangle.ToAST(symbol, demangle.NoRust, demangle.NoClones, demangle.NoABITags)
	return tree
}

// declaration returns a symbol's name in the source and, if it is a mangled function, its parameters' types.
func declaration(symbol string) (name string, types []demangle.AST, typed bool) {
	tree := demangled(symbol)
	if tree == nil {
		return symbol, nil, false
	}
	if function, ok := tree.(*demangle.Typed); ok {
		tree = function.Name
		types, typed = parameters(function.Type)
	}
	return spell(tree), types, typed
}

func spell(tree demangle.AST) string {
	const longest = 12 // as a power of two; a short symbol can stand for a name of any length
	text := demangle.ASTToString(tree, demangle.MaxLength(longest))
	return strings.ReplaceAll(text, "(anonymous namespace)::", "")
}

func parameters(function demangle.AST) ([]demangle.AST, bool) {
	switch f := function.(type) {
	case *demangle.MethodWithQualifiers: // noexcept
		return parameters(f.Method)
	case *demangle.TypeWithQualifiers:
		return parameters(f.Base)
	case *demangle.EnableIf:
		return parameters(f.Type)
	case *demangle.FunctionType:
		return flatten(f.Args), true
	}
	return nil, false
}

// flatten expands parameter packs.
func flatten(types []demangle.AST) []demangle.AST {
	var flat []demangle.AST
	for _, t := range types {
		switch pack := t.(type) {
		case *demangle.ExprList:
			flat = append(flat, flatten(pack.Exprs)...)
		case *demangle.ArgumentPack:
			flat = append(flat, flatten(pack.Args)...)
		default:
			flat = append(flat, t)
		}
	}
	return flat
}

func paramOf(t demangle.AST) device.Param {
	t = unqualified(t)
	param := device.Param{CType: cType(t), Kind: kindOf(t)}
	if !isIndirect(t) {
		return param
	}
	element := unqualified(pointee(t))
	for array, ok := element.(*demangle.ArrayType); ok; array, ok = element.(*demangle.ArrayType) {
		element = unqualified(array.Element)
	}
	if kind := kindOf(element); kind != dtype.Struct && kind != dtype.I8 && kind != dtype.U8 {
		param.Pointee = kind
	}
	return param
}

func unqualified(t demangle.AST) demangle.AST {
	switch qualified := t.(type) {
	case *demangle.TypeWithQualifiers:
		return unqualified(qualified.Base)
	case *demangle.VendorQualifier: // an address space
		return unqualified(qualified.Type)
	case *demangle.TemplateParamQualifiedArg:
		return unqualified(qualified.Arg)
	}
	return t
}

// pointee returns what a pointer or reference leads to, or nil for another type.
func pointee(t demangle.AST) demangle.AST {
	switch indirect := t.(type) {
	case *demangle.PointerType:
		return indirect.Base
	case *demangle.ReferenceType:
		return indirect.Base
	}
	return nil
}

func isIndirect(t demangle.AST) bool { return pointee(t) != nil }

// cType spells a type with its const first, as people write it.
func cType(t demangle.AST) string {
	text := spell(t)
	base := t
	for isIndirect(unqualified(base)) {
		base = pointee(unqualified(base))
	}
	if qualified, ok := base.(*demangle.TypeWithQualifiers); ok {
		if rest, ok := strings.CutPrefix(text, spell(base)); ok {
			return spell(qualified.Qualifiers) + " " + spell(qualified.Base) + rest
		}
	}
	return text
}

func kindOf(t demangle.AST) dtype.Kind {
	switch named := t.(type) {
	case *demangle.PointerType, *demangle.ReferenceType:
		return dtype.Ptr
	case *demangle.Template, *demangle.Closure:
		return dtype.Struct
	case *demangle.Qualified:
		if kindOf(named.Name) == dtype.Struct {
			return dtype.Struct
		}
	case *demangle.Name:
		if named.Name == "half" { // a class of the user's; the built-in type is spelt the same
			return dtype.None
		}
	}
	return scalarKind(spell(t))
}

func scalarKind(name string) dtype.Kind {
	switch name {
	case "bool":
		return dtype.Bool
	case "char", "signed char":
		return dtype.I8
	case "unsigned char", "char8_t":
		return dtype.U8
	case "short":
		return dtype.I16
	case "unsigned short", "char16_t":
		return dtype.U16
	case "int", "wchar_t":
		return dtype.I32
	case "unsigned int", "char32_t":
		return dtype.U32
	case "long", "long long":
		return dtype.I64
	case "unsigned long", "unsigned long long":
		return dtype.U64
	case "float", "_Float32":
		return dtype.F32
	case "double", "_Float64":
		return dtype.F64
	case "__half", "half", "_Float16":
		return dtype.F16
	case "__nv_bfloat16", "__hip_bfloat16", "hip_bfloat16", "__bf16", "std::bfloat16_t":
		return dtype.BF16
	case "__nv_fp8_e4m3", "__hip_fp8_e4m3":
		return dtype.F8E4M3
	case "__nv_fp8_e5m2", "__hip_fp8_e5m2":
		return dtype.F8E5M2
	case "__hip_fp8_e4m3_fnuz":
		return dtype.F8E4M3FNUZ
	case "__nv_fp8_e8m0":
		return dtype.F8E8M0
	case "__hip_fp8_e5m2_fnuz":
		return dtype.F8E5M2FNUZ
	}
	return dtype.None
}
