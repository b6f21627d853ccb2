package nvcc

import (
	"regexp"
	"slices"
	"strings"
)

// This file gives NVRTC the GNU extensions that every other compiler of kernels has.

// newerStandard returns the options for C++20 if NVRTC has refused a part of it, such as `{.x = 1}`, and otherwise nil.
func newerStandard(text, log string, options []string) []string {
	designates := strings.Contains(log, "error: expected an expression") && regexp.MustCompile(`[{,][\s\\]*\.\w+\s*[={]`).MatchString(text)
	at := slices.Index(options, "-std=c++17")
	if at < 0 || !designates && !strings.Contains(log, "a C++20 feature") {
		return nil
	}
	return slices.Replace(slices.Clone(options), at, at+1, "-std=c++20")
}

// withoutCompoundLiterals turns each `(T){a, b}` that is returned, assigned, passed or given a macro's name into `T{a, b}`.
func withoutCompoundLiterals(text string) string {
	literal := regexp.MustCompile(`((?:\breturn|\bdefine\s+\w+\s|\boperator\s*[^\w\s(]+|[=(,?])\s*)\((\s*\w+\s*)\)(\s*\{)`)
	return literal.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "operator") {
			return match
		}
		return literal.ReplaceAllString(match, "$1 $2 $3")
	})
}

// withoutStatementExpressions turns each `({ a; b; })` into a lambda that is called at once and returns b. One that
// might jump out of itself would change its meaning, and is left for the compiler to refuse.
func withoutStatementExpressions(text string) string {
	jump := regexp.MustCompile(`\b(return|goto|break|continue)\b`)
	statement := regexp.MustCompile(`^(if|else|for|while|do|switch)\b`)
	for _, opening := range slices.Backward(regexp.MustCompile(`\([\s\\]*\{`).FindAllStringIndex(text, -1)) {
		start := opening[1]
		last, end := lastStatement(text, start)
		if last < 0 || jump.MatchString(strings.ReplaceAll(text[start:end], addedReturn, "")) {
			continue
		}
		result := addedReturn
		if statement.MatchString(text[last:]) {
			result = ""
		}
		text = text[:start-1] + "[&]{" + text[start:last] + result + text[last:end] + "}()" + text[end+1:]
	}
	return text
}

const addedReturn = "return/**/ "

// lastStatement returns where the last statement begins in the braces whose contents begin at start, and where the
// closing brace is. The first is -1 unless the contents end with a semicolon, as a list of values does not.
func lastStatement(text string, start int) (last, end int) {
	piece := regexp.MustCompile(`^(?:[\s\\]+|//.*|(?s:/\*.*?\*/)|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\w+|(?s:.)))`)
	depth, previous, inBlock := 0, ";", false
	for last, end = -1, start; end < len(text); {
		match := piece.FindStringSubmatch(text[end:])
		token := match[1]
		if depth == 0 && token == "}" {
			if previous != ";" {
				last = -1
			}
			return last, end
		}
		if depth == 0 && token != "" && (previous == ";" || previous == "}" && inBlock) {
			last = end
		}
		switch token {
		case "{":
			if depth == 0 { // and not the braces of `T{...}`
				inBlock = last == end || previous == ")" || previous == "else"
			}
			depth++
		case "(", "[":
			depth++
		case ")", "]", "}":
			depth--
		}
		end += len(match[0])
		if token != "" {
			previous = token
		}
	}
	return -1, end
}
