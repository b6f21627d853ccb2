package backend

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
)

// DepfilePath is where a compiler lists the files that it reads.
func DepfilePath(scratch string) string { return filepath.Join(scratch, "module.d") }

// DepfileOptions make a compiler write that list.
func DepfileOptions(scratch string) []string { return []string{"-MD", "-MF", DepfilePath(scratch)} }

// ReadDepfile returns the files in that list, without the compiler's temporary ones and gpujob's.
func ReadDepfile(scratch string) ([]string, error) {
	files, err := prerequisitesIn(DepfilePath(scratch))
	return slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(file, scratch) || !isFile(file) }), err
}

// prerequisitesIn returns the prerequisites in a make rule that a compiler's -MD wrote, each once.
func prerequisitesIn(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.New(diag.Machine, "cannot tell which files the compiler read: %v", err)
	}
	// No path holds a NUL, so it stands for an escaped space while the rule is split.
	rules := strings.NewReplacer("\\\n", " ", `\ `, "\x00", `\#`, "#", `\:`, ":", "$$", "$").Replace(string(text))
	var files []string
	seen := map[string]bool{}
	for rule := range strings.Lines(rules) {
		_, prerequisites, _ := strings.Cut(rule, ": ")
		for word := range strings.FieldsFuncSeq(prerequisites, func(r rune) bool { return r == ' ' || r == '\n' }) {
			if file := strings.ReplaceAll(word, "\x00", " "); !seen[file] {
				seen[file] = true
				files = append(files, file)
			}
		}
	}
	return files, nil
}
