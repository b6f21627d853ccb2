package hostcc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/kernelsource"
	"github.com/gpujob/gpujob/internal/plan"
)

// The compiler believes generated code to be in these files, with name n on line n+1.
const (
	namesFile  = "<gpujob-names>"
	boundsFile = "<gpujob-bounds>"
)

// names is the kernels and globals that a job wants. The compiler resolves each, so it means what it would in the source.
type names struct {
	source *kernelsource.Unit
	all    []name
}

type name struct {
	plan.Name
	isKernel bool
	id       string // "ns::put<int>"
	params   string // "(int*)", if it chooses among overloads
	bounds   string // code that works out its __launch_bounds__
}

func newNames(module *plan.Module, source *kernelsource.Unit) *names {
	w := &names{source: source}
	for n, wanted := range slices.Concat(module.Kernels, module.Globals) {
		text := strings.Join(strings.Fields(wanted.Text), " ")
		text = strings.TrimPrefix(demangle.Filter(text, demangle.NoRust), "void ")
		text = strings.TrimPrefix(strings.ReplaceAll(text, "(anonymous namespace)::", ""), "::")
		one := name{Name: wanted, isKernel: n < len(module.Kernels), id: text}
		if open := opening(text, len(text)); one.isKernel && strings.HasSuffix(text, ")") && open > 0 {
			one.id, one.params = text[:open], text[open:]
		}
		if declared := w.declarations(one); len(declared) == 1 {
			one.bounds = launchBounds(n, one, declared[0], source)
		}
		w.all = append(w.all, one)
	}
	return w
}

func (n name) stem() string {
	stem, _, _ := strings.Cut(n.id, "<")
	return strings.ReplaceAll(stem, " ", "")
}

// declarations returns the source's kernels with a name's stem: their definitions, if it has those.
func (w *names) declarations(n name) []kernelsource.Kernel {
	if !n.isKernel {
		return nil
	}
	found := slices.DeleteFunc(slices.Clone(w.source.Kernels), func(k kernelsource.Kernel) bool { return k.Name != n.stem() })
	if defined := slices.DeleteFunc(slices.Clone(found), func(k kernelsource.Kernel) bool { return !k.Defined }); len(defined) > 0 {
		return defined
	}
	return found
}

// entries returns the code that follows the source.
func (w *names) entries() string {
	var entries, bounds strings.Builder
	for at, n := range w.all {
		fmt.Fprintf(&entries, "#line %d %q\n", at+1, namesFile)
		switch {
		case !n.isKernel:
			fmt.Fprintf(&entries, "GPUJOB_GLOBAL(%d, ::%s )\n", at, n.id)
		case n.params != "":
			fmt.Fprintf(&entries, "GPUJOB_KERNEL(%d, static_cast<void (*)%s>(&::%s ))\n", at, n.params, n.id)
		default:
			fmt.Fprintf(&entries, "GPUJOB_KERNEL(%d, gpujob::kernel_pointer(&::%s ))\n", at, n.id)
		}
		if n.bounds != "" {
			fmt.Fprintf(&bounds, "#line %d %q\n%s\n", at+1, boundsFile, n.bounds)
		}
	}
	return entries.String() + bounds.String()
}

// launchBounds returns code that evaluates the first argument of a kernel's __launch_bounds__ in the kernel's
// namespace, with its template arguments. No attribute could carry the number through the compiler.
func launchBounds(index int, n name, kernel kernelsource.Kernel, source *kernelsource.Unit) string {
	scopes := strings.Split(kernel.Name, "::")
	bare, scopes := scopes[len(scopes)-1], scopes[:len(scopes)-1]
	namesakes := slices.ContainsFunc(source.Kernels, func(k kernelsource.Kernel) bool {
		return k.Name != kernel.Name && strings.HasSuffix("::"+k.Name, "::"+bare)
	})
	const nested = `(?:[^(),;{}]|\((?:[^();{}]|\([^();{}]*\))*\))`
	pattern := regexp.MustCompile(`__launch_bounds__\s*\((` + nested + `+)(?:,` + nested + `+)*\)[\w\s]*?\b` + regexp.QuoteMeta(bare) + `\s*\(`)
	var limits []string
	for _, match := range pattern.FindAllStringSubmatch(source.Text, -1) {
		limits = append(limits, strings.Join(strings.Fields(match[1]), " "))
	}
	if limits = slices.Compact(limits); len(limits) != 1 || namesakes {
		return ""
	}
	var template []string
	for _, p := range kernel.Template {
		template = append(template, strings.TrimSuffix(p.Type+" "+p.Name+"="+p.Default, "="))
	}
	function := "gpujob_limit_" + strconv.Itoa(index)
	code := "constexpr long long " + function + "() { return " + limits[0] + "; }"
	call := strings.Join(append(scopes, function), "::")
	if _, arguments, templated := strings.Cut(n.id, "<"); templated {
		code, call = "template <"+strings.Join(template, ", ")+" > "+code, call+"<"+arguments
	}
	if len(scopes) > 0 {
		code = "namespace " + strings.Join(scopes, "::") + " { " + code + " }"
	}
	return fmt.Sprintf("%s GPUJOB_EXPORT const long long gpujob_bounds_%d = ::%s();", code, index, call)
}

// blamed returns the compiler's first complaint about each name that a generated file holds, by its index. There is
// none if the source has an error before them, since they may only follow from that.
func (w *names) blamed(log, file string) map[int]string {
	mention := regexp.MustCompile(`^` + file + `:(\d+):`)
	complaint := regexp.MustCompile(`^(\S[^:]*):\d+\S* (?:fatal )?error: (.*)`)
	blamed := map[int]string{}
	unplaced := "" // an error in the prelude, which the lines around it lead to
	for line := range strings.Lines(log) {
		if match := complaint.FindStringSubmatch(line); match != nil {
			if unplaced = match[2]; !strings.Contains(match[1], "gpujob") {
				return blamed
			}
		}
		if match := mention.FindStringSubmatch(line); match != nil && unplaced != "" {
			if n, _ := strconv.Atoi(match[1]); 0 < n && n <= len(w.all) && blamed[n-1] == "" {
				blamed[n-1] = unplaced
			}
		}
	}
	return blamed
}

// repair reports whether it changed the entries in a way that may satisfy the compiler.
func (w *names) repair(log string) (changed bool) {
	for at := range w.blamed(log, boundsFile) {
		changed = changed || w.all[at].bounds != ""
		w.all[at].bounds = ""
	}
	// Its parameters tell a kernel from a library's functions of the same name, such as max.
	for at := range w.blamed(log, namesFile) {
		n := &w.all[at]
		if declared := w.declarations(*n); n.params == "" && len(declared) == 1 && declared[0].Template == nil {
			n.params, changed = parameterList(declared[0]), true
		}
	}
	return changed
}

func parameterList(kernel kernelsource.Kernel) string {
	var types []string
	for _, p := range kernel.Params {
		types = append(types, p.Type)
	}
	return "(" + strings.Join(types, ", ") + ")"
}

// refusals explains the names that the compiler could not resolve.
func (w *names) refusals(log string) error {
	var problems diag.List
	for at, complaint := range w.blamed(log, namesFile) {
		problems.Add(w.refusal(w.all[at], complaint))
	}
	return problems.Err()
}

func (w *names) refusal(n name, complaint string) error {
	hint := "the compiler says: " + complaint
	if strings.Contains(complaint, "gpujob") || strings.Contains(complaint, "kernel_pointer") {
		hint = "the compiler cannot match the name to a definition"
	}
	if !n.isKernel {
		return diag.At(n.Pos, "the module has no global %q", n.Text).WithHint("%s", hint)
	}
	declared := w.declarations(n)
	var forms []string
	for _, kernel := range declared {
		var template []string
		for _, p := range kernel.Template {
			template = append(template, strings.TrimSpace(p.Type+" "+p.Name))
		}
		forms = append(forms, strings.TrimSuffix(kernel.Name+"<"+strings.Join(template, ", ")+">", "<>")+parameterList(kernel))
	}
	switch bare := n.params == "" && !strings.Contains(n.id, "<"); {
	case bare && len(declared) > 1:
		return diag.At(n.Pos, "kernel %q has %d overloads", n.Text, len(declared)).WithHint("name one of them: %s", strings.Join(forms, ", "))
	case bare && len(declared) == 1 && declared[0].Template != nil:
		return diag.At(n.Pos, "kernel %q is a template", n.Text).WithHint("give its arguments: it is %s", forms[0])
	case len(declared) > 0:
		hint = "it has " + strings.Join(forms, ", ") + "\n" + hint
	}
	return diag.At(n.Pos, "the module has no kernel %q", n.Text).WithHint("%s", hint)
}
