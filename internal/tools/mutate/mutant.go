package main

import (
	"fmt"
	"regexp"
	"strings"
)

// rules are the mechanical changes. Each replaces one match of its pattern. Binary operators have spaces around them in
// the gallery, which tells them from pointers and template brackets.
var rules = []struct {
	kind        string
	pattern     *regexp.Regexp
	replacement string
}{
	{"bound", regexp.MustCompile(` < `), " <= "},
	{"bound", regexp.MustCompile(` > `), " >= "},
	{"bound", regexp.MustCompile(` >= `), " > "},
	{"bound", regexp.MustCompile(`(for \(\w+ \w+ = )0;`), "${1}1;"},
	{"index", regexp.MustCompile(`\[([a-z]\w*)\]`), "[$1 + 1]"},
	{"index", regexp.MustCompile(`(Idx|Dim)\.x`), "$1.y"},
	{"index", regexp.MustCompile(`(Idx|Dim)\.y`), "$1.x"},
	{"operator", regexp.MustCompile(` \+ `), " - "},
	{"operator", regexp.MustCompile(` - `), " + "},
	{"operator", regexp.MustCompile(` \* `), " + "},
	{"operator", regexp.MustCompile(` / `), " * "},
	{"operator", regexp.MustCompile(` == `), " != "},
	{"operator", regexp.MustCompile(` && `), " || "},
	{"operator", regexp.MustCompile(` \|\| `), " && "},
	{"operator", regexp.MustCompile(` [+-]= `), " = "},
	{"barrier", regexp.MustCompile(`__syncthreads\(\);`), ";"},
	{"atomic", regexp.MustCompile(`atomicAdd\(([^,]+), ([^;]+)\);`), "*($1) += $2;"},
}

// mutant is a source file with one change.
type mutant struct {
	kind   string
	place  string // "saxpy.hip:3"
	change string // the changed line
	source string
}

func (m mutant) String() string { return m.place + ": " + m.change }

func mutants(name, source string) []mutant {
	var all []mutant
	lines := strings.Split(source, "\n")
	for n, line := range lines {
		code := strings.TrimSpace(line)
		if strings.HasPrefix(code, "//") || strings.HasPrefix(code, "#") || strings.Contains(code, "__shared__") ||
			strings.Contains(code, "__constant__") { // a larger array is no change of logic
			continue
		}
		for _, rule := range rules {
			for _, match := range rule.pattern.FindAllStringSubmatchIndex(line, -1) {
				lines[n] = string(rule.pattern.ExpandString([]byte(line[:match[0]]), rule.replacement, line, match)) + line[match[1]:]
				all = append(all, mutant{rule.kind, fmt.Sprintf("%s:%d", name, n+1), strings.TrimSpace(lines[n]), strings.Join(lines, "\n")})
			}
		}
		lines[n] = line
	}
	return all
}
