package gpucc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// facts is what one probe's symbol says; see include/probe.h.
type facts struct {
	symbol  string
	subject demangle.AST
	numbers []int // a kernel's alignments and then its pointees' sizes, or a variable's size and whether it is const
}

// describe returns an image with each wanted name of an object that was compiled with the probes.
func (w *wanted) describe(object *codeobject.Object) (*device.Image, error) {
	probes := map[int]facts{}
	for _, kernel := range object.Kernels {
		if index, found, ok := readFacts(kernel.Symbol); ok {
			probes[index] = found
		}
	}
	image := &device.Image{Code: object.Code, Kernels: map[string]*device.Signature{}, Globals: map[string]*device.Global{}}
	var problems diag.List
	for n, name := range w.names {
		var err error
		switch found, ok := probes[n]; {
		case !ok:
			err = name.Refusal("")
		case name.IsKernel:
			image.Kernels[name.Text], err = signatureOf(name, found, object)
		default:
			image.Globals[name.Text], err = w.global(n, found, object)
		}
		problems.Add(err)
	}
	backend.PlaceFields(image, w.fields, probes[len(w.names)].numbers)
	return image, problems.Err()
}

func readFacts(symbol string) (index int, found facts, ok bool) {
	if !strings.HasPrefix(symbol, "_ZN6gpujob12signature_of") {
		return 0, found, false
	}
	var arguments []demangle.AST
	treeOf(symbol).Traverse(func(node demangle.AST) bool {
		if template, ok := node.(*demangle.Template); ok && arguments == nil && spell(template.Name) == "gpujob::facts" {
			arguments = template.Args
		}
		return arguments == nil
	})
	if len(arguments) < 3 {
		return 0, found, false
	}
	found = facts{symbol: symbol, subject: arguments[2], numbers: numbersIn(arguments[3:])}
	found.subject.Traverse(func(node demangle.AST) bool {
		address, isAddress := node.(*demangle.Unary)
		if isAddress {
			found.subject = address.Expr
		}
		return !isAddress
	})
	return numbersIn(arguments[:1])[0], found, true
}

func numbersIn(arguments []demangle.AST) []int {
	var numbers []int
	for _, argument := range arguments {
		argument.Traverse(func(node demangle.AST) bool {
			if literal, ok := node.(*demangle.Literal); ok {
				number, _ := strconv.Atoi(literal.Val) // a probe's literals are small integers
				numbers = append(numbers, number)
			}
			return true
		})
	}
	return numbers
}

// treeOf demangles a symbol. One that is not mangled is its own name.
func treeOf(symbol string) demangle.AST {
	tree, err := demangle.ToAST(symbol, demangle.NoRust, demangle.NoClones)
	if err != nil {
		return &demangle.Name{Name: symbol}
	}
	return tree
}

func spell(tree demangle.AST) string {
	return strings.ReplaceAll(backend.WithoutHiddenScopes(demangle.ASTToString(tree)), renamed, "")
}

func nameIn(tree demangle.AST) string {
	if function, ok := tree.(*demangle.Typed); ok {
		tree = function.Name
	}
	return spell(tree)
}

// withSymbol returns the item whose symbol stands for subject, or nil.
func withSymbol[T any](items []*T, symbol func(*T) string, subject demangle.AST) *T {
	whole, name := spell(subject), nameIn(subject)
	var named []*T
	for _, item := range items {
		tree := treeOf(symbol(item))
		if spell(tree) == whole {
			return item
		}
		// An extern "C" symbol has neither parameters nor namespaces.
		if nameIn(tree) == name || strings.HasSuffix(name, "::"+symbol(item)) {
			named = append(named, item)
		}
	}
	if len(named) != 1 {
		return nil
	}
	return named[0]
}

func signatureOf(name backend.Name, found facts, object *codeobject.Object) (*device.Signature, error) {
	kernel := withSymbol(object.Kernels, func(k *device.Signature) string { return k.Symbol }, found.subject)
	if kernel == nil {
		return nil, name.Refusal("")
	}
	types, err := codeobject.ParamTypes(found.symbol)
	count := len(kernel.Params)
	if err != nil || len(types) != 1+2*count || len(found.numbers) != 2*count {
		return nil, diag.At(name.Pos, "the compiled kernel %q does not have the parameters of its declaration", name.Text)
	}
	signature := &device.Signature{Name: nameIn(found.subject), Symbol: kernel.Symbol, Resources: kernel.Resources}
	for n, param := range kernel.Params {
		declared, plain := types[1+n], types[1+count+n]
		param.CType, param.Align, param.Kind, param.Pointee = strings.ReplaceAll(declared.CType, renamed, ""), found.numbers[n], plain.Kind, plain.Pointee
		param.PointeeSize = found.numbers[count+n]
		if param.Kind == dtype.None {
			param.Kind = dtype.Struct
		}
		signature.Params = append(signature.Params, param)
	}
	fromDeclaration(signature, name.Declarations())
	return signature, nil
}

// fromDeclaration adds what only the source tells, if one declaration fits.
func fromDeclaration(signature *device.Signature, declared []kernelsource.Kernel) {
	params := signature.Params
	declared = slices.DeleteFunc(declared, func(k kernelsource.Kernel) bool { return len(k.Params) != len(params) })
	if len(declared) > 1 {
		squash := strings.NewReplacer(" ", "", "const", "", "__restrict__", "", "__restrict", "").Replace
		sameType := func(d kernelsource.Parameter, p device.Param) bool { return squash(d.Type) == squash(p.CType) }
		declared = slices.DeleteFunc(declared, func(k kernelsource.Kernel) bool { return !slices.EqualFunc(k.Params, params, sameType) })
	}
	if len(declared) == 1 {
		signature.SyncsGrid = declared[0].SyncsGrid
		for n, parameter := range declared[0].Params {
			params[n].Name, params[n].Restrict = parameter.Name, parameter.Restrict
		}
	}
}

func (w *wanted) global(index int, found facts, object *codeobject.Object) (*device.Global, error) {
	if w.managed[index] {
		found.subject = &demangle.Name{Name: w.names[index].ID}
	}
	global := &device.Global{Name: nameIn(found.subject), Bytes: int64(found.numbers[0]), ReadOnly: found.numbers[1] != 0}
	switch own := withSymbol(object.Globals, func(g *device.Global) string { return g.Symbol }, found.subject); {
	case own != nil && own.Bytes == global.Bytes:
		global.Symbol = own.Symbol
	case w.pointers:
		global.Symbol, global.Indirect = pointerName(index), true
	default:
		return nil, w.names[index].Refusal("")
	}
	return global, nil
}
