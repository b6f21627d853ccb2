package main

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// notCode matches comments, literals and directives.
	notCode = regexp.MustCompile(`(?ms)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*#(?:\\\r?\n|[^\n])*`)
	// inMacroNamespace matches a namespace that CUDA opens and closes with macros.
	inMacroNamespace = regexp.MustCompile(`(?s)_BEGIN_\w*NAMESPACE\b.*_END_\w*NAMESPACE\b`)
	// forDevice matches __device__, and the macros that the vendors spell it with.
	forDevice = regexp.MustCompile(`\b__(device|\w*DEVICE\w*|\w+_DECL)__\b|_QUALIFIER\b`)
	call      = regexp.MustCompile(`\boperator\b|(::\s*)?\b([A-Za-z_]\w*)\s*\(`)
	// decoration matches what comes before a function's name and has brackets of its own.
	decoration = regexp.MustCompile(`^(__attribute(__)?|__declspec|__launch_bounds__|__align__|alignas|decltype|sizeof|static_assert|[A-Z_0-9]+)$`)
)

// deviceFunctions returns the device functions that a header declares in the global namespace, whatever its conditions
// come to. It does not see those whose names a macro makes.
func deviceFunctions(header string) []string {
	code := inMacroNamespace.ReplaceAllString(notCode.ReplaceAllString(header, " "), " ")
	var names []string
	depth, start := 0, 0
	for at, c := range code {
		if c != '{' && c != '}' && c != ';' {
			continue
		}
		head := code[start:at]
		start = at + 1
		if depth == 0 {
			names = append(names, functionIn(head)...)
		}
		switch {
		case c == '{' && (depth > 0 || !strings.HasSuffix(strings.TrimSpace(head), "extern")):
			depth++
		case c == '}' && depth > 0:
			depth--
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// functionIn returns the name of the device function that a declaration begins, and none for a member or an operator.
func functionIn(declaration string) []string {
	match := call.FindStringSubmatch(withoutDecorations(declaration))
	if match == nil || match[1] != "" || match[2] == "" || !forDevice.MatchString(declaration) {
		return nil
	}
	return match[2:]
}

func withoutDecorations(declaration string) string {
	match := call.FindStringSubmatchIndex(declaration)
	if match == nil || match[4] < 0 || !decoration.MatchString(declaration[match[4]:match[5]]) {
		return declaration
	}
	end := match[1]
	for open := 1; open > 0 && end < len(declaration); end++ {
		switch declaration[end] {
		case '(':
			open++
		case ')':
			open--
		}
	}
	return withoutDecorations(declaration[end:])
}
