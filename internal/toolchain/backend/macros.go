package backend

import (
	"regexp"
	"strings"

	"github.com/gpujob/gpujob/internal/job/plan"
)

// AskMacros returns those of the names that a compiler defines, with their values. A run-time compiler cannot just
// preprocess, so compile is given an assertion that fails with the answers as its message, and returns the log.
func AskMacros(names []string, compile func(source string) (log string)) []plan.Define {
	// These are operators, or differ from place to place.
	noConstant := regexp.MustCompile(`^(__has_|__is_|__building_module|__identifier|_Pragma|__VA_|__(LINE|COUNTER|INCLUDE_LEVEL|FILE)_)`)
	var source strings.Builder
	source.WriteString("#define GPUJOB_QUOTED(...) #__VA_ARGS__\n#define GPUJOB_VALUE(name) GPUJOB_QUOTED(name)\nstatic_assert(false, \"\"\n")
	for _, name := range names {
		if !noConstant.MatchString(name) {
			// The pieces are apart so that a log which quotes this line does not seem to answer.
			source.WriteString("#ifdef " + name + "\n\"{:\" \"" + name + "=\" GPUJOB_VALUE(" + name + ") \":}\"\n#endif\n")
		}
	}
	var defines []plan.Define
	for _, answer := range regexp.MustCompile(`\{:(\w+)=(.*?):\}`).FindAllStringSubmatch(compile(source.String()+");\n"), -1) {
		name, value := answer[1], answer[2]
		if strings.ContainsAny(value, `"'\`) { // compilers quote these in their own ways
			value = name
		}
		defines = append(defines, plan.Define{Name: name, Value: value})
	}
	return defines
}
