package hostcc

import (
	"regexp"
	"slices"
	"strings"
)

// rewrite turns what is not C++ in preprocessed text into C++, and keeps every line where it was.
func rewrite(text string, splitShared bool) string {
	masked := mask(text)
	edits := append(launchEdits(text, masked), castEdits(text, masked)...)
	if splitShared {
		edits = append(edits, sharedEdits(masked)...)
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var result strings.Builder
	done := 0
	for _, e := range edits {
		if e.start < done {
			continue
		}
		result.WriteString(text[done:e.start] + e.text)
		// Line markers and line ends outlast what they stood in.
		for at, line := range strings.Split(text[e.start:e.end], "\n") {
			if at > 0 {
				result.WriteString("\n")
			}
			if at > 0 && strings.HasPrefix(line, "#") {
				result.WriteString(line)
			}
		}
		done = e.end
	}
	return result.String() + text[done:]
}

type edit struct {
	start, end int
	text       string
}

// mask returns text of the same length with directives, and the insides of literals, blanked.
func mask(text string) string {
	masked := []byte(text)
	for at := 0; at < len(text); {
		end := at + 1
		switch c := text[at]; {
		case c == '#' && (at == 0 || text[at-1] == '\n'):
			end = indexFrom(text, at, "\n")
			blank(masked[at:end])
		case c == '"' && at > 0 && text[at-1] == 'R':
			closing := ")" + text[at+1:indexFrom(text, at, "(")] + `"`
			end = min(indexFrom(text, at, closing)+len(closing), len(text))
			blank(masked[at:end])
		case c == '"' || c == '\'':
			for ; end < len(text) && text[end] != c && text[end] != '\n'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			end = min(end+1, len(text))
			blank(masked[at:end])
		case isWordByte(c):
			// A number may hold separators that look like quotes.
			for end < len(text) && (isWordByte(text[end]) || text[end] == '\'' && '0' <= c && c <= '9') {
				end++
			}
		}
		at = end
	}
	return string(masked)
}

func blank(text []byte) {
	for n, c := range text {
		if c != '\n' {
			text[n] = ' '
		}
	}
}

func indexFrom(text string, from int, part string) int {
	if n := strings.Index(text[from:], part); n >= 0 {
		return from + n
	}
	return len(text)
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c > 127
}

// opening returns where the bracket that closes just before end opens, or -1.
func opening(text string, end int) int {
	depth, angles := 0, 0
	for at := end - 1; at >= 0; at-- {
		switch c := text[at]; {
		case c == ')' || c == ']' || c == '}':
			depth++
		case c == '(' || c == '[' || c == '{':
			depth--
		case c == '>' && depth == 0:
			angles++
		case c == '<' && depth == 0:
			angles--
		}
		if depth <= 0 && angles <= 0 {
			return at
		}
	}
	return -1
}

func trimmedEnd(text string, end int) int { return len(strings.TrimRight(text[:end], " \t\n")) }

// calleeStart returns where the postfix expression that ends at end begins: `ns::k<T>`, `(k)`, `table[n].kernel`.
func calleeStart(masked string, end int) int {
	for start := end; ; {
		at := trimmedEnd(masked, start)
		for at > 0 && strings.IndexByte(")]>", masked[at-1]) >= 0 {
			open := opening(masked, at)
			if open < 0 {
				return start
			}
			// What stands before a parenthesised kernel is another statement's: `if (ready) (k)<<<1, 1>>>()`.
			start, at = open, trimmedEnd(masked, open)
			if masked[open] == '(' && (at == 0 || !isWordByte(masked[at-1])) {
				return start
			}
		}
		word := at
		for word > 0 && isWordByte(masked[word-1]) {
			word--
		}
		if word == at || slices.Contains([]string{"else", "do", "return"}, masked[word:at]) {
			return start
		}
		start = word
		before := strings.TrimSuffix(masked[:trimmedEnd(masked, word)], "template")
		before = strings.TrimRight(before, " \t\n")
		n := slices.IndexFunc([]string{"::", "->", "."}, func(link string) bool { return strings.HasSuffix(before, link) })
		if n < 0 {
			return start
		}
		start = len(before) - []int{2, 2, 1}[n]
		if previous := trimmedEnd(masked, start); n == 0 && previous > 0 && masked[previous-1] == ')' {
			return start
		}
	}
}

// configurationEnd returns where the >>> that closes a launch's configuration begins, or -1.
func configurationEnd(masked string, start int) int {
	depth := 0
	for at := start; at < len(masked) && depth >= 0; at++ {
		switch c := masked[at]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case depth == 0 && c == ';':
			return -1
		case depth == 0 && strings.HasPrefix(masked[at:], ">>>") && !strings.HasPrefix(masked[at:], ">>>>"):
			return at
		}
	}
	return -1
}

// launchEdits turns `k<<<grid, block>>>(args)` into a call of host.h's launcher, through two lambdas: one calls k with
// whatever it is given, so that templates are deduced and overloads chosen; the other gives its type, if it has just one.
func launchEdits(text, masked string) (edits []edit) {
	for at := indexFrom(masked, 0, "<<<"); at < len(masked); at = indexFrom(masked, at+3, "<<<") {
		start, end := calleeStart(masked, at), configurationEnd(masked, at+3)
		if end < 0 || start == at || strings.HasSuffix(masked[:trimmedEnd(masked, at)], "operator") {
			continue
		}
		kernel := strings.Join(strings.Fields(masked[start:at]), " ")
		if literal := text[start:at]; !strings.Contains(literal, "\n") {
			kernel = literal
		}
		call, pointer := kernel+"(gpujob_a...)", "::gpujob::pointer_to(gpujob_a, "+kernel+")"
		edits = append(edits, edit{start, at + 3, "::gpujob::launcher([=](auto&... gpujob_a) -> decltype(" + call + ") { return " + call + "; }, " +
			"[&](auto gpujob_a) -> decltype(" + pointer + ") { return {}; }, "}, edit{end, end + 3, ")"})
	}
	return edits
}

// castEdits puts a cast to host.h's Erased inside each cast of a name to void*, in the user's part of a source that may launch
// a kernel by its address.
func castEdits(text, masked string) (edits []edit) {
	cast := regexp.MustCompile(`(?:^|[^\w\s>)]|\breturn|\n)\s*(\(\s*(?:const\s+)?void\s*\*\s*\))\s*[&(]*\s*[A-Za-z_:]|(reinterpret_cast\s*<\s*(?:const\s+)?void\s*\*\s*>)`)
	marker := regexp.MustCompile(`(?m)^# \d+ ".*"((?: \d)*)$`)
	markers, byAddress := marker.FindAllStringSubmatchIndex(text, -1), false
	for n, m := range markers {
		start, end := m[1], len(text)
		if n+1 < len(markers) {
			end = markers[n+1][0]
		}
		if isSystems := strings.Contains(text[m[2]:m[3]], "3"); isSystems {
			continue
		}
		part := masked[start:end]
		byAddress = byAddress || strings.Contains(part, "LaunchKernel") || strings.Contains(part, "LaunchCooperativeKernel") || strings.Contains(part, "KernelNode")
		for _, found := range cast.FindAllStringSubmatchIndex(part, -1) {
			edits = append(edits, edit{start + max(found[2], found[4]), start + max(found[3], found[5]), "(void*)(::gpujob::Erased)"})
		}
	}
	if !byAddress {
		return nil
	}
	return edits
}

// sharedEdits turns each `extern __shared__` array in a function into a reference, which may have any type.
func sharedEdits(masked string) (edits []edit) {
	const marker = "thread_local"
	dropped := regexp.MustCompile(`\b(extern|thread_local)\b|__attribute__\s*\(\(__used__\)\)`)
	array := regexp.MustCompile(`(\w+)\s*\[\s*\](?:\s*\[[^\]]*\])*`)
	for at := indexFrom(masked, 0, marker); at < len(masked); at = indexFrom(masked, at+1, marker) {
		start, end := strings.LastIndexAny(masked[:at], ";{}")+1, indexFrom(masked, at, ";")
		declaration := masked[start:end]
		if !slices.Contains(strings.Fields(declaration), "extern") || !array.MatchString(declaration) || !inFunction(masked[:start]) {
			continue
		}
		for _, match := range dropped.FindAllStringIndex(declaration, -1) {
			edits = append(edits, edit{start + match[0], start + match[1], ""})
		}
		for _, match := range array.FindAllStringSubmatchIndex(declaration, -1) {
			after := start + match[1] + strings.IndexAny(declaration[match[1]:]+";", ",;")
			edits = append(edits, edit{start + match[2], start + match[3], "(&" + declaration[match[2]:match[3]] + ")"},
				edit{after, after, " = ::gpujob::DynamicShared()"})
		}
	}
	return edits
}

// inFunction reports whether what follows a text is inside braces that are not a namespace's or an extern "C" block's.
func inFunction(masked string) bool {
	open := opening(masked+"}", len(masked)+1)
	if open < 0 {
		return false
	}
	head := strings.Fields(masked[strings.LastIndexAny(masked[:open], ";{}")+1 : open])
	return !slices.Contains(head, "namespace") && !slices.Equal(head, []string{"extern"})
}
