package gpucc

import (
	"regexp"
	"strings"
)

// Repair mends source that is right for one vendor and that the other's compiler refuses. It is made only after that
// refusal, so source that compiles as written is never changed.
type Repair struct {
	Complaint string // a regular expression for the compiler's log
	// Before returns what to put before the source, given the complaint's last group.
	Before func(name string) string
	// Edit, in its place, returns the source with the same lines.
	Edit func(text string) string
}

// repair changes the source as the log calls for, and reports whether that is anything new.
func repair(source *draft, repairs []Repair, log string) bool {
	original := *source
	for _, r := range repairs {
		for _, match := range regexp.MustCompile(r.Complaint).FindAllStringSubmatch(log, -1) {
			if r.Edit != nil {
				source.text = r.Edit(source.text)
				break
			}
			if text := r.Before(match[len(match)-1]); !strings.Contains(source.before, text) {
				source.before += text
			}
		}
	}
	twoTypes := regexp.MustCompile(`(?:redefinition|redeclaration) of '(\w+)' with a different type|` +
		`declaration is incompatible with (?:previous )?"(?:[^"]*?\W)?(\w+)(?: ?\[\])?"`)
	for _, match := range twoTypes.FindAllStringSubmatch(log, -1) {
		shareAsPointer(source, match[1]+match[2])
	}
	return *source != original
}

const dynamicShared = "extern __shared__ __attribute__((aligned(16))) unsigned char gpujob_shared[];\n"

// shareAsPointer rewrites each `extern __shared__ T name[];` inside a function, since C++ gives the name one type.
func shareAsPointer(source *draft, name string) {
	declaration := regexp.MustCompile(`(?:\bextern\s+([^;{}=]*?)\b` + name + `\s*\[\s*\]\s*((?:\[[^\]]*\])*)\s*;|` +
		`\bHIP_DYNAMIC_SHARED\s*\(([^;{}]*?),\s*` + name + `\s*\))`)
	attributes := regexp.MustCompile(`__shared__|__device__|(?:__align__|alignas|__attribute__)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`)
	var text strings.Builder
	rest := 0
	for _, at := range declaration.FindAllStringSubmatchIndex(source.text, -1) {
		written := source.text[at[0]:at[1]]
		parts := declaration.FindStringSubmatch(written)
		if !inFunction(source.text[:at[0]]) || parts[3] == "" && !strings.Contains(written, "__shared__") {
			continue
		}
		element := strings.Join(strings.Fields(attributes.ReplaceAllString(parts[1]+parts[3], " ")), " ")
		text.WriteString(source.text[rest:at[0]] + "auto* const " + name + " = (" + element + " (*)" + parts[2] + ")gpujob_shared;")
		text.WriteString(strings.Repeat("\n", strings.Count(written, "\n")))
		rest = at[1]
	}
	source.text = text.String() + source.text[rest:]
	if rest > 0 && !strings.Contains(source.before, dynamicShared) {
		source.before += dynamicShared
	}
}

// inFunction reports whether text ends inside braces that are not a namespace's or an extern "C" block's.
func inFunction(text string) bool {
	depth := 0
	for at := len(text) - 1; at >= 0; at-- {
		switch {
		case text[at] == '}':
			depth++
		case text[at] == '{' && depth > 0:
			depth--
		case text[at] == '{':
			head := text[strings.LastIndexAny(text[:at], ";{}")+1 : at]
			return !regexp.MustCompile(`(\bnamespace\b[\s\w:]*|"C(\+\+)?"\s*)$`).MatchString(head)
		}
	}
	return false
}
