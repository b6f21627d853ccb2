// Package abitest compares a binding's source with the C headers, by writing assertions for a C++ compiler.
package abitest

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/gpujob/gpujob/internal/testenv"
)

// prelude says which C parameters each form of Go argument can stand for.
const prelude = `
#include <cstddef>
#include <type_traits>
template <class T> constexpr bool word = std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>;
template <class T> constexpr size_t pointee = 0;
template <class T> constexpr size_t pointee<T*> = sizeof(std::conditional_t<std::is_void_v<T>, char, T>);
struct Constant { template <class T> static constexpr bool fits() { return word<T>; } };
template <size_t N> struct Value { template <class T> static constexpr bool fits() { return word<T> && sizeof(T) == N; } };
template <size_t N> struct To { template <class T> static constexpr bool fits() { return pointee<T> == N || std::is_same_v<T, const void*>; } };
struct Dim3 { template <class T> static constexpr bool fits() { return std::is_class_v<T> && sizeof(T) == 12; } };
template <class... Go, class R, class... C> constexpr bool takes(R (*)(C...)) { return (Go::template fits<C>() && ...); }
template <class R, class... C> constexpr bool givesStatus(R (*)(C...)) { return std::is_enum_v<R> && sizeof(R) == 4; }
`

// Binding is the source of the package under test, and the assertions made so far.
type Binding struct {
	t          testing.TB
	files      []*ast.File
	info       types.Info
	scope      *types.Scope
	assertions strings.Builder
}

// onlyUnsafe spares type-checking other packages: an argument that comes from one is a uintptr already.
type onlyUnsafe struct{}

func (onlyUnsafe) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	return nil, errors.ErrUnsupported
}

// Read reads the package in the working directory.
func Read(t testing.TB) *Binding {
	t.Helper()
	b := &Binding{t: t, info: types.Info{Types: map[ast.Expr]types.TypeAndValue{}}}
	paths, _ := filepath.Glob("*.go")
	positions := token.NewFileSet()
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		file, err := parser.ParseFile(positions, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		b.files = append(b.files, file)
	}
	config := types.Config{Importer: onlyUnsafe{}, Error: func(error) {}}
	checked, _ := config.Check(".", positions, b.files, &b.info)
	b.scope = checked.Scope()
	return b
}

// Assert adds a C++ condition.
func (b *Binding) Assert(format string, args ...any) {
	fmt.Fprintf(&b.assertions, "static_assert(%s);\n", fmt.Sprintf(format, args...))
}

// Constants asserts that each constant of a Go type equals the C constant that cName gives for it.
func (b *Binding) Constants(goType string, cName func(string) string) {
	b.t.Helper()
	found := false
	for _, name := range b.scope.Names() {
		if c, ok := b.scope.Lookup(name).(*types.Const); ok && strings.HasSuffix(c.Type().String(), "."+goType) {
			b.Assert("%s == %s", cName(name), c.Val())
			found = true
		}
	}
	if !found {
		b.t.Errorf("there is no constant of type %s", goType)
	}
}

// Struct asserts that a Go struct is laid out as a C one. A field has its name in C, or a tag such as `c:"res.linear.devPtr"`.
func (b *Binding) Struct(goType reflect.Type, cType string) {
	b.Assert("sizeof(%s) == %d", cType, goType.Size())
	for field := range goType.Fields() {
		if name := cmp.Or(field.Tag.Get("c"), field.Name); name != "_" {
			b.Assert("offsetof(%[1]s, %[2]s) == %[3]d && sizeof(%[1]s::%[2]s) == %[4]d", cType, name, field.Offset, field.Type.Size())
		}
	}
}

// Snake turns "L2CacheSize" into "L2_CACHE_SIZE".
func Snake(name string) string {
	var text strings.Builder
	for n, letter := range name {
		if n > 0 && unicode.IsUpper(letter) {
			text.WriteByte('_')
		}
		text.WriteRune(unicode.ToUpper(letter))
	}
	return text.String()
}

// Calls asserts, for each call such as r.call("hipFree", uintptr(address)), that the C function has as many parameters,
// each of its argument's size, and that a pointer's target has the size of the Go variable. It leaves out the functions
// for which wanted is false, and returns the names of the rest.
func (b *Binding) Calls(wanted func(function string) bool) []string {
	var functions []string
	for _, file := range b.files {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok || !strings.HasPrefix(method(call), "call") {
				continue
			}
			name, ok := call.Args[0].(*ast.BasicLit)
			if !ok {
				continue // one of the call methods, passing its arguments on
			}
			function := constant.StringVal(constant.MakeFromLiteral(name.Value, name.Kind, 0))
			if !wanted(function) {
				continue
			}
			functions = append(functions, function)
			b.Assert("takes<%s>(%s)", strings.Join(b.forms(call.Args[1:]), ", "), function)
			if method(call) != "callRaw" {
				b.Assert("givesStatus(%s)", function)
			}
		}
	}
	return functions
}

func (b *Binding) forms(args []ast.Expr) []string {
	var forms []string
	for n := 0; n < len(args); n++ {
		if call, ok := args[n].(*ast.CallExpr); ok && method(call) == "xy" {
			forms = append(forms, "Dim3")
			n++
		} else {
			forms = append(forms, b.form(args[n]))
		}
	}
	return forms
}

func (b *Binding) form(arg ast.Expr) string {
	sizes := types.SizesFor("gc", "amd64")
	value := converted(arg, "uintptr")
	if value == nil {
		if b.info.Types[arg].Value != nil {
			return "Constant"
		}
		return "Value<8>"
	}
	pointer := converted(value, "unsafe.Pointer")
	if pointer == nil {
		return fmt.Sprintf("Value<%d>", sizes.Sizeof(b.info.TypeOf(value)))
	}
	if typed, ok := b.info.TypeOf(pointer).(*types.Pointer); ok {
		return fmt.Sprintf("To<%d>", sizes.Sizeof(typed.Elem()))
	}
	return "To<1>" // a C string from another package
}

// converted returns x if the expression is to(x).
func converted(expression ast.Expr, to string) ast.Expr {
	if call, ok := expression.(*ast.CallExpr); ok && types.ExprString(call.Fun) == to {
		return call.Args[0]
	}
	return nil
}

func method(call *ast.CallExpr) string {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		return selector.Sel.Name
	}
	return ""
}

// Compile returns what the compiler has against the assertions, which follow header.
func (b *Binding) Compile(header string, flags ...string) error {
	source := testenv.Write(b.t, b.t.TempDir(), "abi.cpp", prelude+header+"\n"+b.assertions.String())
	if output, err := exec.Command("c++", append(flags, "-std=c++17", "-fsyntax-only", "-w", source)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}
