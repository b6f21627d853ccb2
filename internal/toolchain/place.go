package toolchain

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
)

// aliasFor returns the file name under which to compile a job's code, or nothing for its real place. Every build for cpu has a
// table of lines, which would otherwise keep jobs from sharing it. A debugger needs the real place.
func aliasFor(request *backend.Request) string {
	module := request.Module
	if module.Code == nil || request.Target.Kind != device.CPU || slices.ContainsFunc(module.Options, asksForLines) || mayReadPlace(module, module.Code.Text) {
		return ""
	}
	return module.Code.Alias
}

// compileShareably is compile, under the code's alias if that gives a build with nothing to say of any line. Otherwise it
// compiles again, so that errors and warnings come from the real place.
func (t *Toolchain) compileShareably(compiler backend.Backend, request *backend.Request) (_ *cache.Entry, keep bool, _ error) {
	if alias := aliasFor(request); alias != "" {
		moved, module, code := *request, *request.Module, *request.Module.Code
		code.Pos, code.Folder = diag.Pos{File: alias, Line: 1, Column: 1}, filepath.Dir(code.Pos.File)
		moved.Module, module.Code = &module, &code
		entry, keep, err := t.compile(compiler, &moved)
		if err == nil && !dependsOnPlace(&moved, &entry.Image) {
			*request = moved
			return entry, keep, nil
		}
		if err != nil && diag.ClassOf(err) == diag.Machine {
			return nil, false, err
		}
	}
	return t.compile(compiler, request)
}

// dependsOnPlace reports whether a build might differ if the job's code stood in another file or at another line.
func dependsOnPlace(request *backend.Request, image *device.Image) bool {
	code := request.Module.Code
	if code == nil {
		return false
	}
	if len(image.Warnings) > 0 || mayReadPlace(request.Module, request.Source.Text) { // each warning has a position
		return true
	}
	return code.Pos.File != code.Alias && bytes.Contains(image.Code, []byte(filepath.Base(code.Pos.File))) // a table of lines
}

// mayReadPlace reports whether a module with this text might ask the compiler for a file's name or a line's number.
func mayReadPlace(module *plan.Module, text string) bool {
	// Macros that the compiler itself reads from the user's files cannot be seen from here.
	if module.Whole || module.Offline || slices.ContainsFunc(module.Options, func(o string) bool { return strings.Contains(o, "include") }) {
		return true
	}
	text = strings.ReplaceAll(text, "static_assert", "") + strings.Join(module.Options, " ")
	words := []string{"assert", "__LINE__", "__FILE", "__builtin_LINE", "__builtin_COLUMN", "__builtin_FILE", "source_location"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
