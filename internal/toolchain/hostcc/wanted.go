package hostcc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// boundsFile is to the code that works out launch bounds what backend.NamesFile is to the entries.
const boundsFile = "<gpujob-bounds>"

// wanted is the names that a job wants, as the host's compiler is asked about them.
type wanted struct {
	names  backend.Names
	fields []plan.Field
	bounds map[int]string // for a kernel's index, code that works out its __launch_bounds__
}

func wantedIn(request *backend.Request) *wanted {
	w := &wanted{names: backend.NamesIn(request), fields: request.Module.Fields, bounds: map[int]string{}}
	for at, n := range w.names {
		if declared := n.Declarations(); len(declared) == 1 {
			w.bounds[at] = launchBounds(at, n, declared[0], request.Source)
		}
	}
	return w
}

// entries returns the code that follows the source.
func (w *wanted) entries() string {
	var entries, bounds strings.Builder
	for at, n := range w.names {
		fmt.Fprintf(&entries, "#line %d %q\n", at+1, backend.NamesFile)
		switch {
		case !n.IsKernel:
			fmt.Fprintf(&entries, "GPUJOB_GLOBAL(%d, ::%s )\n", at, n.ID)
		case n.Params != "":
			fmt.Fprintf(&entries, "GPUJOB_KERNEL(%d, static_cast<void (*)%s>(&::%s ))\n", at, n.Params, n.ID)
		default:
			fmt.Fprintf(&entries, "GPUJOB_KERNEL(%d, gpujob::kernel_pointer(&::%s ))\n", at, n.ID)
		}
		if w.bounds[at] != "" {
			fmt.Fprintf(&bounds, "#line %d %q\n%s\n", at+1, boundsFile, w.bounds[at])
		}
	}
	return entries.String() + bounds.String() + w.fieldTable()
}

func (w *wanted) fieldTable() string {
	if w.fields == nil {
		return ""
	}
	code, answers := backend.FieldQueries(w.fields, func(kernel string) string {
		at := slices.IndexFunc(w.names, func(n backend.Name) bool { return n.IsKernel && n.Text == kernel })
		return fmt.Sprintf("gpujob::Plain<decltype(gpujob_pointer_%d)>", at)
	})
	return code + "GPUJOB_EXPORT const long long gpujob_fields[] = {" + answers + "};\n"
}

// launchBounds returns code that evaluates the first argument of a kernel's __launch_bounds__ in the kernel's
// namespace, with its template arguments. No attribute could carry the number through the compiler.
func launchBounds(index int, n backend.Name, kernel kernelsource.Kernel, source *kernelsource.Unit) string {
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
	limits = slices.Compact(limits)
	if len(limits) != 1 || namesakes {
		return ""
	}
	var template []string
	for _, p := range kernel.Template {
		template = append(template, strings.TrimSuffix(p.Type+" "+p.Name+"="+p.Default, "="))
	}
	function := "gpujob_limit_" + strconv.Itoa(index)
	code := "constexpr long long " + function + "() { return " + limits[0] + "; }"
	call := strings.Join(append(scopes, function), "::")
	if _, arguments, templated := strings.Cut(n.ID, "<"); templated {
		code, call = "template <"+strings.Join(template, ", ")+" > "+code, call+"<"+arguments
	}
	if len(scopes) > 0 {
		code = "namespace " + strings.Join(scopes, "::") + " { " + code + " }"
	}
	return fmt.Sprintf("%s GPUJOB_EXPORT const long long gpujob_bounds_%d = ::%s();", code, index, call)
}

// blamed returns the compiler's first complaint about each name that a generated file holds, by its index. There is
// none if the source has an error before them, since they may only follow from that.
func (w *wanted) blamed(log, file string) map[int]string {
	mention := regexp.MustCompile(`^` + file + `:(\d+):`)
	complaint := regexp.MustCompile(`^(\S[^:]*):\d+\S* (?:fatal )?error: (.*)`)
	blamed := map[int]string{}
	unplaced := "" // an error in the prelude, which the lines around it lead to
	for line := range strings.Lines(log) {
		if match := complaint.FindStringSubmatch(line); match != nil {
			unplaced = match[2]
			if !strings.Contains(match[1], "gpujob") {
				return blamed
			}
		}
		if match := mention.FindStringSubmatch(line); match != nil && unplaced != "" {
			if n, _ := strconv.Atoi(match[1]); 0 < n && n <= len(w.names) && blamed[n-1] == "" {
				blamed[n-1] = unplaced
			}
		}
	}
	return blamed
}

// repair reports whether it changed the entries in a way that may satisfy the compiler.
func (w *wanted) repair(log string) (changed bool) {
	for at := range w.blamed(log, boundsFile) {
		changed = changed || w.bounds[at] != ""
		delete(w.bounds, at)
	}
	return w.names.SpellOut(w.blamed(log, backend.NamesFile)) || changed
}
