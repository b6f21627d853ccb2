// Package scaffold writes the job that `gpujob init` prints: one that launches each of a module's kernels, and runs
// once its expected values are filled in.
package scaffold

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// blank stands for what the user must fill in. It is no formula's name, so a job that still has one is refused there.
const blank = "TODO"

// countName is the param that sizes the buffers and the launch of a kernel with one axis.
const countName = "N"

// job is the text of a job, section by section.
type job struct {
	name            string
	path, moduleKey string
	moduleKeys      []string // further lines of the module
	requires        string

	params, types, buffers, views, globals, steps []string

	checks   bool // some step verifies
	taken    map[string]bool
	shared   map[declared]string // the job's name for each param and buffer
	prefix   string              // for a name that is taken: the current kernel's
	writable []array
	pointees map[*dtype.Type]parameter // what each pointer in a struct points at
}

// declared is a kernel's name for something, and its definition in the job.
type declared struct{ name, definition string }

// array is a buffer or a global.
type array struct {
	name    string
	element element
}

// element is a type as the job spells it.
type element struct {
	name   string
	layout *dtype.Type // nil if the job cannot describe it
}

func scalar(kind dtype.Kind) element { return element{kind.String(), kind.Type()} }

func newJob(path, moduleKey string) *job {
	j := &job{path: path, moduleKey: moduleKey, taken: map[string]bool{}, shared: map[declared]string{}, pointees: map[*dtype.Type]parameter{}}
	// Beside the reserved words, these are the built-ins that an expected value is likely to need.
	for name := range strings.FieldsSeq(blank + " i actual null device true false nan inf pi for in range " +
		"row col i0 i1 i2 uniform normal randint select len sum min max any all abs clamp exp log pow sqrt sin cos floor ceil " +
		"round bits sorted cumsum") {
		j.taken[name] = true
	}
	return j
}

// param returns a param with that value and a name like wish, which kernels share.
func (j *job) param(wish, value, comment string) string {
	key := declared{wish, value}
	if j.shared[key] == "" {
		j.shared[key] = j.declare(wish)
		j.params = append(j.params, commented(j.shared[key]+": "+value, comment))
	}
	return j.shared[key]
}

// nameAfter names the job for its file; or, if that name says nothing, for its one kernel or its folder.
func (j *job) nameAfter(kernels []string) {
	j.name = strings.TrimSuffix(filepath.Base(j.path), filepath.Ext(j.path))
	if !slices.Contains([]string{"main", "kernel", "kernels", "test", "module", "source"}, strings.ToLower(j.name)) {
		return
	}
	if len(kernels) == 1 {
		bare, _, _ := strings.Cut(kernels[0], "<")
		j.name = bare[strings.LastIndex(bare, ":")+1:]
	} else if path, err := filepath.Abs(j.path); err == nil {
		j.name = filepath.Base(filepath.Dir(path))
	}
}

// identifier returns text as a name that a formula can use.
func identifier(text string) string {
	words := strings.FieldsFunc(text, func(c rune) bool {
		return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_'
	})
	name := strings.Join(words, "_")
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "v" + name
	}
	return name
}

// declare returns wish, or a name like it that is free.
func (j *job) declare(wish string) string {
	isFree := func(name string) bool {
		_, isType := dtype.Named(name)
		return !j.taken[name] && !isType && !strings.EqualFold(name, "null") && !strings.EqualFold(name, "true") && !strings.EqualFold(name, "false")
	}
	name := identifier(wish)
	if !isFree(name) {
		name = identifier(j.prefix + "_" + wish)
	}
	for stem, n := name, 2; !isFree(name); n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	j.taken[name] = true
	return name
}

// quoted returns text as a YAML scalar that is safe inside braces too.
func quoted(text string) string {
	plain, _ := regexp.MatchString(`^[A-Za-z_][A-Za-z0-9_./-]*$`, text)
	if plain && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}

// literally keeps text from being read as naming params.
func literally(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func commented(line, comment string) string {
	if comment == "" {
		return line
	}
	return strings.TrimLeft(line+"  # ", " ") + strings.Map(func(c rune) rune {
		if !unicode.IsPrint(c) {
			return ' '
		}
		return c
	}, comment)
}

func (j *job) text() []byte {
	var out strings.Builder
	section := func(indent, key string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&out, "%s%s:\n%[1]s  %[3]s\n", indent, key, strings.Join(lines, "\n"+indent+"  "))
		}
	}
	fmt.Fprintf(&out, "# Replace each %s with the value that you expect, then: gpujob run THIS_FILE --strict\n", blank)
	out.WriteString("# An expected value is a formula, such as 2 * x[i] + y[i]. In it, i is the element's index, and an\n")
	out.WriteString("# array's name means its contents before the launch. Sizes and inputs are guesses: check them.\n")
	fmt.Fprintf(&out, "version: 1\nname: %s\n", quoted(identifier(j.name)))
	if j.requires != "" {
		fmt.Fprintf(&out, "requires: %s\n", j.requires)
	}
	section("", "\nparams", j.params)
	section("", "\ntypes", j.types)
	section("", "\nbuffers", j.buffers)
	section("", "\nviews", j.views)
	section("", "\nmodules", append([]string{"kernels:", "  " + commented(j.moduleKey+": "+quoted(literally(j.path)), "relative to this file")}, j.moduleKeys...))
	if !slices.ContainsFunc(j.globals, func(line string) bool { return !strings.HasPrefix(line, "#") }) {
		for _, line := range j.globals {
			out.WriteString("    " + line + "\n")
		}
	} else {
		section("    ", "globals", j.globals)
	}
	if len(j.steps) == 0 {
		j.steps = []string{commented("- launch: {kernel: "+blank+", grid: 1, block: 1}", "no kernel was found in the module")}
	}
	if !j.checks {
		j.steps = append(j.steps, commented("- verify: {"+blank+": 0}", "a job must check something: name an array and its expected value"))
	}
	section("", "\nsteps", j.steps)
	return []byte(out.String())
}

// addGlobal declares a module's variable, which keeps its own initial value.
func (j *job) addGlobal(symbol string, e element, extents []string, readOnly bool, comment string) {
	j.prefix = "global"
	name := j.declare(symbol[strings.LastIndex(symbol, ":")+1:])
	keys := "type: " + quoted(e.name)
	if len(extents) == 1 {
		keys += ", count: " + extents[0]
	} else if len(extents) > 1 {
		keys += ", shape: [" + strings.Join(extents, ", ") + "]"
	}
	if name != symbol {
		keys += ", symbol: " + quoted(literally(symbol))
	}
	j.globals = append(j.globals, commented(name+": {"+keys+"}", comment))
	if !readOnly {
		j.writable = append(j.writable, array{name, e})
	}
}
