package main

import (
	"regexp"
	"strconv"
	"strings"
)

// listing is a module's PTX or LLVM IR, cut into what it defines.
type listing struct {
	kernels     []string
	definitions map[string]string
	sigil       string         // goes before a kernel's symbol
	names       *regexp.Regexp // matches whatever may be a name
	isLocal     *regexp.Regexp // matches the names, besides those defined, that the compiler numbers throughout a module
}

func readPTX(text string) listing {
	l := listing{
		definitions: map[string]string{},
		names:       regexp.MustCompile(`[A-Za-z_$][\w$]*`),
		isLocal:     regexp.MustCompile(`^(\$L_|__local_depot|prototype_|_ZZ)|_param_\d+$`),
	}
	text = regexp.MustCompile(`(?m)//.*|^\s*\.(loc|file|version|target|address_size)\b.*`).ReplaceAllString(text, "")
	// What is at the top level begins in the first column.
	starts := regexp.MustCompile(`(?m)^\.(visible|weak|extern|common|entry|func|global|const|shared)\b`).FindAllStringIndex(text, -1)
	head := regexp.MustCompile(`^(?:\.\w+\s+|\d+\s+|\.attribute\(.*?\)\s*|\([^)]*\)\s*)+([A-Za-z_$][\w$]*)`)
	for n, start := range starts {
		end := len(text)
		if n+1 < len(starts) {
			end = starts[n+1][0]
		}
		match := head.FindStringSubmatch(text[start[0]:end])
		if match == nil {
			continue
		}
		definition := text[start[0]:end]
		if len(definition) > len(l.definitions[match[1]]) { // and not its prototype
			l.definitions[match[1]] = definition
		}
		if strings.Contains(match[0], ".entry") && strings.Contains(definition, "{") {
			l.kernels = append(l.kernels, match[1])
		}
	}
	return l
}

func readIR(text string) listing {
	const name = `(?:[@%](?:"[^"]*"|[\w.$-]+)|[!#]\d+)`
	l := listing{definitions: map[string]string{}, sigil: "@", names: regexp.MustCompile(name), isLocal: regexp.MustCompile(`^%`)}
	// A source location is a number that counts the bytes before it.
	text = regexp.MustCompile(`(?m)^;.*|\s+; preds = .*|, !srcloc !\d+`).ReplaceAllString(text, "")
	item := regexp.MustCompile(`(?m)^(?:attributes )?(` + name + `) = .*|^define [^@]*(@(?:"[^"]*"|[\w.$-]+))(?s:.*?)^}`)
	for _, match := range item.FindAllStringSubmatch(text, -1) {
		l.definitions[match[1]+match[2]] = match[0]
		if head, _, _ := strings.Cut(match[0], "@"); match[2] != "" && strings.Contains(head, "amdgpu_kernel") {
			l.kernels = append(l.kernels, strings.Trim(match[2], `@"`))
		}
	}
	return l
}

// code returns the lines of a kernel and of all that it refers to, with each name of the module's own replaced by a number.
func (l listing) code(kernel string) []string {
	numbers := map[string]string{}
	var queue, lines []string
	number := func(name string) string {
		definition, defined := l.definitions[name]
		isExternal := strings.HasPrefix(definition, ".extern .func")
		if !defined && !l.isLocal.MatchString(name) || isExternal {
			return name
		}
		if numbers[name] == "" {
			numbers[name] = "<" + strconv.Itoa(len(numbers)) + ">"
			queue = append(queue, definition)
		}
		return numbers[name]
	}
	for number(l.sigil + kernel); len(queue) > 0; queue = queue[1:] {
		for line := range strings.Lines(l.names.ReplaceAllStringFunc(queue[0], number)) {
			if words := strings.Fields(line); len(words) > 0 {
				lines = append(lines, strings.Join(words, " "))
			}
		}
	}
	return lines
}
