package toolchain

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// takePreincludes turns each -include of a user's header into the start of the source. A compiler would put it before
// gpujob's own headers, where its macros could break them, and the extraction of kernels would not see it at all.
func takePreincludes(request *backend.Request) {
	module := request.Module
	if module.Kind != plan.Source && module.Kind != plan.Library {
		return
	}
	flag := regexp.MustCompile(`^(?:-include|--include|--pre-include)(?:[= ]?(.+))?$`)
	folders := slices.Concat([]string{".", filepath.Dir(module.Pos.File)}, module.Include, optionPaths(module.Options))
	var others []string
	var headers []plan.Name
	for options := module.Options; len(options) > 0; {
		path, words := "", 1
		if match := flag.FindStringSubmatch(options[0]); match != nil {
			name := match[1]
			if name == "" && len(options) > 1 {
				name, words = options[1], 2
			}
			if filepath.IsAbs(name) {
				path = backend.FindHeader(name, []string{"/"})
			} else {
				path = backend.FindHeader(name, folders)
			}
		}
		if path == "" { // the compiler may have it
			others = append(others, options[:words]...)
		} else {
			headers = append(headers, plan.Name{Text: path, Pos: module.Pos})
		}
		options = options[words:]
	}
	module.Options = others
	if module.Kind == plan.Source {
		module.Files = append(headers, module.Files...)
		return
	}
	for _, header := range headers {
		absolute, _ := filepath.Abs(header.Text) // it has just been found
		request.Preincludes += "#include \"" + absolute + "\"\n"
	}
}
