package backend

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/job/plan"
)

// Opening returns the first lines of a translation unit. They repeat the module's NDEBUG, since its defines follow the
// header that defines assert.
func Opening(module *plan.Module) string {
	text := "#line 1 \"<gpujob>\"\n"
	if n := slices.IndexFunc(module.Defines, func(d plan.Define) bool { return d.Name == "NDEBUG" }); n >= 0 {
		text += Defines(module.Defines[n : n+1])
	}
	return text
}

// Defines returns a directive for each macro.
func Defines(defines []plan.Define) string {
	var text strings.Builder
	for _, define := range defines {
		text.WriteString("#define " + define.Name + " " + define.Value + "\n")
	}
	return text.String()
}

// AlignmentFirst moves the alignas in `__shared__ alignas(16) float tile[N]` to the front, where C++ allows it.
func AlignmentFirst(text string) string {
	if !strings.Contains(text, "alignas") {
		return text
	}
	declaration := regexp.MustCompile(`\b((?:(?:extern|static|volatile)[ \t]+)*__shared__)([ \t]+)(alignas ?\((?:[^()\n]|\([^()\n]*\))*\))([ \t])`)
	return declaration.ReplaceAllString(text, "$3$2$1$4")
}

// WriteFiles saves texts below a folder, by their relative paths.
func WriteFiles(folder string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
