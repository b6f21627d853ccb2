package gpucc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/kernelsource"
	"github.com/gpujob/gpujob/internal/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// wanted is the kernels and globals that a job names. The compiler resolves each name, so that it means what it would
// in the source.
type wanted struct {
	source   *kernelsource.Unit
	entities []entity
	pointers bool // add a pointer to each global, for those that get no symbol
}

// entity is one name, as C++.
type entity struct {
	plan.Name
	isKernel bool
	id       string // "ns::put<int>"
	params   string // "(int*)", if the name chooses among overloads
}

func wantedIn(request *backend.Request) *wanted {
	w := &wanted{source: request.Source, pointers: request.Target.Kind == device.HIP}
	for _, name := range request.Module.Kernels {
		w.entities = append(w.entities, newEntity(name, true))
	}
	for _, name := range request.Module.Globals {
		w.entities = append(w.entities, newEntity(name, false))
	}
	return w
}

func newEntity(name plan.Name, isKernel bool) entity {
	text := strings.Join(strings.Fields(name.Text), " ")
	if tree, err := demangle.ToAST(text, demangle.NoRust); err == nil {
		text = strings.TrimPrefix(spell(tree), "void ") // a template's result is part of its symbol
	}
	e := entity{Name: name, isKernel: isKernel, id: strings.TrimPrefix(text, "::")}
	if !isKernel || !strings.HasSuffix(e.id, ")") {
		return e
	}
	for at, depth := len(e.id)-1, 0; at > 0; at-- {
		switch e.id[at] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			e.id, e.params = strings.TrimSpace(e.id[:at]), e.id[at:]
			break
		}
	}
	return e
}

// stem is the name without template arguments.
func (e entity) stem() string {
	stem, _, _ := strings.Cut(e.id, "<")
	return strings.ReplaceAll(stem, " ", "")
}

func (e entity) pointerType() string {
	switch {
	case !e.isKernel:
		return "decltype(&::" + e.id + " )"
	case e.params != "":
		return "void (*)" + e.params
	}
	return "decltype(::gpujob::kernel_type(&::" + e.id + " ))"
}

// referencesFile is where the compiler believes generated code to be. Entity n is on its line n+1.
const referencesFile = "<gpujob-names>"

func (w *wanted) references(line func(n int, e entity) string) string {
	var text strings.Builder
	for n, e := range w.entities {
		fmt.Fprintf(&text, "#line %d %q\n%s\n", n+1, referencesFile, line(n, e))
	}
	return text.String()
}

// probes returns the code that describe reads back from the symbols.
func (w *wanted) probes() string {
	// The source's macros must not reach the words of a probe.
	return "#undef kernel\n#undef variable\n#undef probe\n" + w.references(func(n int, e entity) string {
		family, pointer := "kernel", ""
		if !e.isKernel {
			family = "variable"
			if w.pointers {
				pointer = fmt.Sprintf(` extern "C" { __device__ const volatile void* %s = &::%s ; }`, pointerName(n), e.id)
			}
		}
		return fmt.Sprintf("template __global__ void gpujob::signature_of<::gpujob::%s<%s>::probe<%d, &::%s > >();%s",
			family, e.pointerType(), n, e.id, pointer)
	})
}

func pointerName(n int) string { return "gpujob_address_" + strconv.Itoa(n) }

// instances returns code that only makes the compiler emit each entity.
func (w *wanted) instances() string {
	return w.references(func(n int, e entity) string {
		return fmt.Sprintf("template struct gpujob::keep<%d, %s, &::%s >;", n, e.pointerType(), e.id)
	})
}

// splitLog returns the compiler's first complaint about each entity, by its index. If the source itself is at fault,
// they only follow from that, so it returns the log of the source's errors instead.
func (w *wanted) splitLog(log string) (string, map[int]string) {
	complaint := regexp.MustCompile(`(?m)^` + referencesFile + `[:(](\d+)\S* (?:fatal )?error[^:]*: (.*)`)
	first := complaint.FindStringIndex(log)
	if first == nil {
		return log, nil
	}
	if before := log[:first[0]]; regexp.MustCompile(`(?m)^\S.*: (\w+ )?error[: ]`).MatchString(before) {
		return before, nil
	}
	refused := map[int]string{}
	for _, match := range slices.Backward(complaint.FindAllStringSubmatch(log, -1)) {
		if line, _ := strconv.Atoi(match[1]); 0 < line && line <= len(w.entities) {
			refused[line-1] = match[2]
		}
	}
	return log, refused
}

// spellOut gives a refused kernel the parameters of its one declaration, and reports whether it changed any. That
// tells a kernel from the vendors' functions of the same name, such as max.
func (w *wanted) spellOut(refused map[int]string) (changed bool) {
	for n := range refused {
		e := &w.entities[n]
		if declared := w.declarations(*e); e.isKernel && e.params == "" && len(declared) == 1 && declared[0].Template == nil {
			e.params, changed = typeList(declared[0].Params), true
		}
	}
	return changed
}

func (w *wanted) refusals(refused map[int]string) error {
	var problems diag.List
	for n, complaint := range refused {
		problems.Add(w.refusal(w.entities[n], complaint))
	}
	return problems.Err()
}

// refusal explains why a name is not a kernel or a global of the module.
func (w *wanted) refusal(e entity, complaint string) error {
	if !e.isKernel {
		var names []string
		for _, global := range w.source.Globals {
			names = append(names, global.Name)
		}
		return unknown(e, "global", names, complaint)
	}
	declared := w.declarations(e)
	var forms []string
	for _, kernel := range declared {
		forms = append(forms, form(kernel))
	}
	switch {
	case len(declared) == 0:
		var names []string
		for _, kernel := range w.source.Kernels {
			names = append(names, kernel.Name)
		}
		return unknown(e, "kernel", names, complaint)
	case len(declared) > 1 && e.params == "" && !strings.Contains(e.id, "<"):
		return diag.At(e.Pos, "kernel %q has %d overloads", e.Text, len(declared)).
			WithHint("name one of them: %s", strings.Join(forms, ", "))
	case declared[0].Template != nil && e.params == "" && !strings.Contains(e.id, "<"):
		return diag.At(e.Pos, "kernel %q is a template", e.Text).WithHint("give its arguments: it is %s", forms[0])
	}
	return diag.At(e.Pos, "the module has no kernel %q", e.Text).WithHint("it has %s\n%s", strings.Join(forms, ", "), said(complaint))
}

func unknown(e entity, what string, names []string, complaint string) error {
	slices.Sort(names)
	hint := diag.Suggest(e.stem(), what+"s", slices.Compact(names))
	for _, name := range names {
		if strings.HasSuffix(name, "::"+e.stem()) {
			hint = fmt.Sprintf("did you mean %q?", name)
		}
	}
	if slices.Contains(names, e.stem()) {
		hint = said(complaint)
	}
	return diag.At(e.Pos, "the module has no %s %q", what, e.Text).WithHint("%s", hint)
}

// said quotes a complaint that is about the user's words, not about the probe around them.
func said(complaint string) string {
	if complaint == "" || strings.Contains(complaint, "gpujob") || strings.Contains(complaint, "kernel_type") {
		return "the compiler cannot match the name to a definition"
	}
	return "the compiler says: " + complaint
}

// declarations returns the source's kernels with an entity's name. One that is declared twice counts once.
func (w *wanted) declarations(e entity) []kernelsource.Kernel {
	var found []kernelsource.Kernel
	for _, kernel := range slices.Backward(w.source.Kernels) {
		if kernel.Name == e.stem() && !slices.ContainsFunc(found, func(k kernelsource.Kernel) bool { return form(k) == form(kernel) }) {
			found = slices.Insert(found, 0, kernel)
		}
	}
	return found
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
