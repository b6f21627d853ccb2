package diag

import "strings"

// PrintableLine is Printable for a text that must stay on one line, and that a CI server must not take for a command.
func PrintableLine(text string) string {
	line := strings.ReplaceAll(Printable(text), "\n", `\n`)
	line = strings.ReplaceAll(line, "##[", `#\x23[`)
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, "::", `\x3a:`, 1)
	}
	return line
}
