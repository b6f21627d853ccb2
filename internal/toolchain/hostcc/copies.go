package hostcc

import (
	"fmt"
	"regexp"
	"strings"
)

// checkCopies has the runtime make the copies of structs in Clang's unoptimised IR. Left alone, Clang checks the alignment
// of none, not even a float4's, and splits them so that padding seems to be read for its own sake.
func checkCopies(ir string) string {
	local := regexp.MustCompile(`^\s+(%\S+) = alloca `)
	copying := regexp.MustCompile(`@llvm\.memcpy\.\S+\((ptr|i8\*) align (\d+) (.+?), (?:ptr|i8\*) align (\d+) (.+), i64 (\d+), i1 false\)`)
	var checked strings.Builder
	locals, declaration := map[string]bool{}, ""
	for line := range strings.Lines(ir) {
		if strings.HasPrefix(line, "define ") {
			clear(locals)
		} else if match := local.FindStringSubmatch(line); match != nil {
			locals[match[1]] = true
		} else if match := copying.FindStringSubmatch(line); match != nil {
			pointer, toAlignment, to, fromAlignment, from, size := match[1], match[2], match[3], match[4], match[5], match[6]
			if !locals[to] || !locals[from] && !strings.HasPrefix(from, "@__const") {
				call := fmt.Sprintf("@gpujob_copy(%s %s, i64 %s, %[1]s %[4]s, i64 %s, i64 %s)", pointer, to, toAlignment, from, fromAlignment, size)
				line = strings.Replace(line, match[0], call, 1)
				declaration = fmt.Sprintf("declare void @gpujob_copy(%s, i64, %[1]s, i64, i64) nounwind\n", pointer)
			}
		}
		checked.WriteString(line)
	}
	return checked.String() + declaration
}
