package codeobject

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// spelling is a C++ name in one fixed form, so that the ways to write it compare equal.
type spelling struct {
	name   string // "ns::matmul<float,16>"
	stem   string // "matmul"
	params string // "(const float*,int)"; empty if not given
}

const deepestNesting = 64

var spellingToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`::|[\pL\d_$]+|'[^\\]'|\S`) })

func readSpelling(text string) spelling {
	reader := spellingReader{tokens: spellingToken().FindAllString(text, -1)}
	var parts []string
	for len(reader.tokens) > 0 {
		parts = append(parts, reader.part(0))
	}
	var s spelling
	if last := len(parts) - 1; last > 0 && parts[last][0] == '(' {
		s.params, parts = strings.Replace(parts[last], "(void)", "()", 1), parts[:last]
	}
	for _, part := range parts {
		if isWord(part) {
			s.stem = part
		}
	}
	s.name = strings.TrimPrefix(strings.Join(parts, ""), "::")
	return s
}

type spellingReader struct{ tokens []string }

// part reads a token, or a whole list in brackets.
func (r *spellingReader) part(depth int) string {
	open := r.tokens[0]
	r.tokens = r.tokens[1:]
	if open != "<" && open != "(" || depth == deepestNesting {
		return open
	}
	end := ">"
	if open == "(" {
		end = ")"
	}
	var items, parts []string
	for len(r.tokens) > 0 {
		part := r.part(depth + 1)
		if part != "," && part != end {
			parts = append(parts, part)
			continue
		}
		items, parts = append(items, fixedItem(parts, open == "(")), nil
		if part == end {
			return open + strings.Join(items, ",") + end
		}
	}
	return open + strings.Join(append(items, parts...), " ") // never closed, so it matches nothing
}

// fixedItem gives the fixed form of a template argument or of a parameter's type.
func fixedItem(parts []string, isParameter bool) string {
	if number, ok := fixedNumber(parts); ok {
		return number
	}
	parts = slices.DeleteFunc(parts, func(part string) bool {
		return slices.Contains([]string{"struct", "class", "enum", "typename", "restrict", "__restrict", "__restrict__"}, part)
	})
	split := slices.IndexFunc(parts, func(part string) bool { return part == "*" || part == "&" })
	if split < 0 {
		split = len(parts)
	}
	base, declarator := parts[:split], parts[split:]
	var qualifiers string
	for _, qualifier := range []string{"const", "volatile"} {
		if n := slices.Index(base, qualifier); n >= 0 {
			qualifiers, base = qualifiers+qualifier+" ", slices.Concat(base[:n], base[n+1:])
		}
	}
	if isParameter { // A parameter's own qualifiers and name are no part of the function's type.
		for len(declarator) > 0 && isWord(declarator[len(declarator)-1]) {
			declarator = declarator[:len(declarator)-1]
		}
		if len(declarator) == 0 {
			qualifiers = ""
		}
		if last := len(base) - 1; last > 0 && isWord(base[last]) && base[last-1] != "::" && !isIntegerWord(base[last]) && base[last] != "double" {
			base = base[:last]
		}
	}
	return qualifiers + fixedType(base) + strings.Join(declarator, "")
}

// fixedNumber reads a literal such as 16u, 0x10, true, 'a' or (Mode)-1.
func fixedNumber(parts []string) (string, bool) {
	if len(parts) > 1 && parts[0][0] == '(' {
		parts = parts[1:]
	}
	sign := ""
	if len(parts) > 1 && parts[0] == "-" {
		sign, parts = "-", parts[1:]
	}
	if len(parts) != 1 {
		return "", false
	}
	switch literal := []rune(parts[0]); {
	case parts[0] == "false":
		return "0", true
	case parts[0] == "true":
		return "1", true
	case len(literal) == 3 && literal[0] == '\'':
		return sign + strconv.Itoa(int(literal[1])), true
	}
	number, err := strconv.ParseUint(strings.TrimRight(parts[0], "uUlL"), 0, 64)
	return sign + strconv.FormatUint(number, 10), err == nil
}

func isWord(part string) bool { return !strings.ContainsAny(part[:1], "<>()[]{}*&:,-'") }

func isIntegerWord(word string) bool {
	return slices.Contains([]string{"signed", "unsigned", "char", "short", "int", "long"}, word)
}

func fixedType(parts []string) string {
	name := strings.TrimPrefix(strings.Join(parts, ""), "::")
	if alias, ok := aliases()[strings.TrimPrefix(name, "std::")]; ok {
		return alias
	}
	if len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool { return !isIntegerWord(part) }) {
		return name
	}
	name = "int"
	if sizes := slices.DeleteFunc(slices.Clone(parts), func(w string) bool { return w == "int" || strings.HasSuffix(w, "signed") }); len(sizes) > 0 {
		name = strings.Join(sizes, " ")
	}
	switch {
	case slices.Contains(parts, "unsigned"):
		return "unsigned " + name
	case slices.Contains(parts, "signed") && name == "char":
		return "signed char"
	}
	return name
}

// aliases maps the standard and the vendors' other names for a type to one of them.
var aliases = sync.OnceValue(func() map[string]string {
	aliases := map[string]string{
		"int8_t": "signed char", "int16_t": "short", "int32_t": "int", "int64_t": "long",
		"uint8_t": "unsigned char", "uint16_t": "unsigned short", "uint32_t": "unsigned int", "uint64_t": "unsigned long",
		"size_t": "unsigned long", "uintptr_t": "unsigned long", "ptrdiff_t": "long", "intptr_t": "long",
		"uchar": "unsigned char", "ushort": "unsigned short", "uint": "unsigned int", "ulong": "unsigned long",
		"half": "__half", "half2": "__half2", "nv_bfloat16": "__nv_bfloat16", "__hip_bfloat16": "__nv_bfloat16",
	}
	for _, element := range []string{
		"char", "unsigned char", "short", "unsigned short", "int", "unsigned int", "long", "unsigned long",
		"long long", "unsigned long long", "float", "double",
	} {
		for _, count := range []string{"1", "2", "3", "4"} {
			aliases["HIP_vector_type<"+element+","+count+">"] = strings.NewReplacer("unsigned ", "u", " ", "").Replace(element) + count
		}
	}
	return aliases
})
