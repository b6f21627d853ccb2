package backend

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// NamesFile is where a compiler believes the code that refers to the wanted names to be. Name n is on its line n+1.
const NamesFile = "<gpujob-names>"

// Name is a kernel or a global that a job wants, as C++. The compiler resolves it, so it means what it would in the source.
type Name struct {
	plan.Name
	IsKernel bool
	ID       string // "ns::put<int>"
	Params   string // "(int*)", if the name chooses among overloads

	source *kernelsource.Unit
}

// Names is a module's kernels, and then its globals.
type Names []Name

// NamesIn returns the names that a request wants from its Source.
func NamesIn(request *Request) Names {
	var names Names
	for n, wanted := range slices.Concat(request.Module.Kernels, request.Module.Globals) {
		text := demangle.Filter(strings.Join(strings.Fields(wanted.Text), " "), demangle.NoRust)
		text = strings.TrimPrefix(WithoutHiddenScopes(text), "void ") // a template's result is part of its symbol
		name := Name{Name: wanted, IsKernel: n < len(request.Module.Kernels), ID: strings.TrimPrefix(text, "::"), source: request.Source}
		if name.IsKernel {
			name.ID, name.Params = cutParams(name.ID)
		}
		names = append(names, name)
	}
	return names
}

var hiddenScopes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(anonymous namespace\)::|\b_INTERNAL_?\w+::`)
})

// WithoutHiddenScopes takes from a demangled symbol the scopes that compilers put around what has internal linkage.
func WithoutHiddenScopes(text string) string { return hiddenScopes().ReplaceAllString(text, "") }

func cutParams(text string) (id, params string) {
	if !strings.HasSuffix(text, ")") {
		return text, ""
	}
	for at, depth := len(text)-1, 0; at > 0; at-- {
		switch text[at] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			return strings.TrimSpace(text[:at]), text[at:]
		}
	}
	return text, ""
}

// stem is the name without template arguments.
func (n Name) stem() string {
	stem, _, _ := strings.Cut(n.ID, "<")
	return strings.ReplaceAll(stem, " ", "")
}

// Declarations returns the source's kernels with this name, each once: their definitions, if it has any.
func (n Name) Declarations() []kernelsource.Kernel {
	isNamed := func(k kernelsource.Kernel) bool { return n.IsKernel && k.Name == n.stem() }
	isDefined := slices.ContainsFunc(n.source.Kernels, func(k kernelsource.Kernel) bool { return isNamed(k) && k.Defined })
	var found []kernelsource.Kernel
	for _, kernel := range slices.Backward(n.source.Kernels) {
		isRepeat := func(k kernelsource.Kernel) bool { return form(k) == form(kernel) }
		if isNamed(kernel) && kernel.Defined == isDefined && !slices.ContainsFunc(found, isRepeat) {
			found = slices.Insert(found, 0, kernel)
		}
	}
	return found
}

// SpellOut gives each refused kernel the parameters of its one declaration, and reports whether it changed any. That
// tells a kernel from a library's functions of the same name, such as max. Refused holds the compiler's complaints, by index.
func (names Names) SpellOut(refused map[int]string) (changed bool) {
	for at := range refused {
		n := &names[at]
		if declared := n.Declarations(); n.Params == "" && len(declared) == 1 && declared[0].Template == nil {
			n.Params, changed = typeList(declared[0].Params), true
		}
	}
	return changed
}

// Refusals returns the Refusal of each refused name, or nil.
func (names Names) Refusals(refused map[int]string) error {
	var problems diag.List
	for at, complaint := range refused {
		problems.Add(names[at].Refusal(complaint))
	}
	return problems.Err()
}

// Refusal explains why a name is not a kernel or a global of the module.
func (n Name) Refusal(complaint string) error {
	reason, certain := n.source.WhyRefused(n.stem()[strings.LastIndex(n.stem(), ":")+1:], complaint)
	if certain {
		what := "global"
		if n.IsKernel {
			what = "kernel"
		}
		return diag.At(n.Pos, "the module has no %s %q", what, n.Text).WithHint("%s", reason)
	}
	if !n.IsKernel {
		var names []string
		for _, global := range n.source.Globals {
			names = append(names, global.Name)
		}
		return n.unknown("global", names, complaint)
	}
	declared := n.Declarations()
	var forms []string
	for _, kernel := range declared {
		forms = append(forms, form(kernel))
	}
	switch {
	case len(declared) == 0:
		var names []string
		for _, kernel := range n.source.Kernels {
			names = append(names, kernel.Name)
		}
		return n.unknown("kernel", names, complaint)
	case len(declared) > 1 && n.Params == "" && !strings.Contains(n.ID, "<"):
		return diag.At(n.Pos, "kernel %q has %d overloads", n.Text, len(declared)).
			WithHint("name one of them: %s", strings.Join(forms, ", "))
	case declared[0].Template != nil && n.Params == "" && !strings.Contains(n.ID, "<"):
		return diag.At(n.Pos, "kernel %q is a template", n.Text).WithHint("give its arguments: it is %s", forms[0])
	}
	hint := strings.TrimSpace(said(complaint) + "\n" + reason)
	if n.Params == "" && n.ID == declared[0].Name {
		return diag.At(n.Pos, "the compiler cannot find kernel %q, which is declared at %s", n.Text, declared[0].Pos).WithHint("%s", hint)
	}
	return diag.At(n.Pos, "the module has no kernel %q", n.Text).WithHint("it has %s\n%s", strings.Join(forms, ", "), hint)
}

func (n Name) unknown(what string, names []string, complaint string) error {
	slices.Sort(names)
	hint := diag.Suggest(n.stem(), what+"s", slices.Compact(names))
	for _, name := range names {
		if strings.HasSuffix(name, "::"+n.stem()) {
			hint = fmt.Sprintf("did you mean %q?", name)
		}
	}
	if slices.Contains(names, n.stem()) {
		hint = said(complaint)
	}
	return diag.At(n.Pos, "the module has no %s %q", what, n.Text).WithHint("%s", hint)
}

// said quotes a complaint that is about the user's words, not about the probe around them.
func said(complaint string) string {
	if complaint == "" || containsAny(complaint, "gpujob", "kernel_type", "kernel_pointer") {
		return "the compiler cannot match the name to a definition"
	}
	return "the compiler says: " + complaint
}

// form spells a declaration much as a job would name it: "put<class T>(T*)".
func form(kernel kernelsource.Kernel) string {
	name := kernel.Name
	if kernel.Template != nil {
		var parameters []string
		for _, parameter := range kernel.Template {
			parameters = append(parameters, strings.TrimSpace(parameter.Type+" "+parameter.Name))
		}
		name += "<" + strings.Join(parameters, ", ") + ">"
	}
	return name + typeList(kernel.Params)
}

func typeList(parameters []kernelsource.Parameter) string {
	types := make([]string, len(parameters))
	for n, parameter := range parameters {
		types[n] = strings.Join(strings.Fields(parameter.Type), " ")
	}
	return "(" + strings.Join(types, ", ") + ")"
}
