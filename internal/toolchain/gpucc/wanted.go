package gpucc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// wanted is the names that a job wants, as a GPU's compiler is asked about them.
type wanted struct {
	names    backend.Names
	fields   []plan.Field
	managed  map[int]bool // the globals whose addresses are no constants
	pointers bool         // add a pointer to each global, for those that get no symbol
}

func wantedIn(request *backend.Request) *wanted {
	return &wanted{names: backend.NamesIn(request), fields: request.Module.Fields, managed: map[int]bool{}, pointers: request.Target.Kind == device.HIP}
}

func pointerType(name backend.Name) string {
	switch {
	case !name.IsKernel:
		return "decltype(&::" + name.ID + " )"
	case name.Params != "":
		return "void (*)" + name.Params
	}
	return "decltype(::gpujob::kernel_type(&::" + name.ID + " ))"
}

func (w *wanted) references(line func(n int, name backend.Name) string) string {
	var text strings.Builder
	for n, name := range w.names {
		fmt.Fprintf(&text, "#line %d %q\n%s\n", n+1, backend.NamesFile, line(n, name))
	}
	return text.String()
}

// probes returns the code that describe reads back from the symbols.
func (w *wanted) probes() string {
	// The source's macros must not reach the words of a probe.
	return "#undef kernel\n#undef variable\n#undef probe\n" + w.references(func(n int, name backend.Name) string {
		if w.managed[n] {
			return fmt.Sprintf("template __global__ void gpujob::signature_of<::gpujob::variable<%s>::sized<%d> >();", pointerType(name), n)
		}
		family, pointer := "kernel", ""
		if !name.IsKernel {
			family = "variable"
			if w.pointers {
				pointer = fmt.Sprintf(` extern "C" { __device__ const volatile void* %s = &::%s ; }`, pointerName(n), name.ID)
			}
		}
		return fmt.Sprintf("template __global__ void gpujob::signature_of<::gpujob::%s<%s>::probe<%d, &::%s > >();%s",
			family, pointerType(name), n, name.ID, pointer)
	}) + w.fieldProbe()
}

// fieldProbe has the index after those of the names.
func (w *wanted) fieldProbe() string {
	if w.fields == nil {
		return ""
	}
	code, answers := backend.FieldQueries(w.fields, func(kernel string) string {
		return pointerType(w.names[slices.IndexFunc(w.names, func(n backend.Name) bool { return n.IsKernel && n.Text == kernel })])
	})
	return fmt.Sprintf("%stemplate __global__ void gpujob::signature_of<::gpujob::answers<%d, %s> >();\n", code, len(w.names), answers)
}

// noteManaged reports whether a refusal was of the address of a global, as CUDA's compilers refuse that of a __managed__ one.
func (w *wanted) noteManaged(refused map[int]string) (found bool) {
	for n, complaint := range refused {
		if !w.names[n].IsKernel && !w.managed[n] && regexp.MustCompile(`constant value|managed`).MatchString(complaint) {
			w.managed[n], found = true, true
		}
	}
	return found
}

func pointerName(n int) string { return "gpujob_address_" + strconv.Itoa(n) }

// instances returns code that only makes the compiler emit each name.
func (w *wanted) instances() string {
	return w.references(func(n int, name backend.Name) string {
		return fmt.Sprintf("template struct gpujob::keep<%d, %s, &::%s >;", n, pointerType(name), name.ID)
	})
}

// splitLog returns the compiler's first complaint about each name, by its index. If the source itself is at fault,
// they only follow from that, so it returns the log of the source's errors instead.
func (w *wanted) splitLog(log string) (string, map[int]string) {
	complaint := regexp.MustCompile(`(?m)^` + backend.NamesFile + `[:(](\d+)\S* (?:fatal )?error[^:]*: (.*)`)
	first := complaint.FindStringIndex(log)
	if first == nil {
		return log, nil
	}
	if before := log[:first[0]]; regexp.MustCompile(`(?m)^\S.*: (\w+ )?error[: ]`).MatchString(before) {
		return before, nil
	}
	refused := map[int]string{}
	for _, match := range slices.Backward(complaint.FindAllStringSubmatch(log, -1)) {
		if line, _ := strconv.Atoi(match[1]); 0 < line && line <= len(w.names) {
			refused[line-1] = match[2]
		}
	}
	return log, refused
}
