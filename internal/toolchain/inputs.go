package toolchain

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
)

// watchRequest records the inputs that are known before the compiler starts.
func watchRequest(watch *cache.Watch, request *backend.Request) {
	module := request.Module
	watch.Read(texts(module.Files)...)
	if source := request.Source; source != nil {
		watch.Read(source.Read...)
		watch.Tried(source.Absent...)
	}
	watch.Searched(module.Include...)
	for _, variable := range includeVariables {
		for _, folder := range filepath.SplitList(os.Getenv(variable)) {
			watch.Searched(filepath.Clean(folder)) // an empty one is the working directory
		}
	}
	for _, path := range optionPaths(module.Options) {
		watch.Named(path)
		if !filepath.IsAbs(path) {
			watch.Named(filepath.Join(filepath.Dir(module.Pos.File), path))
		}
	}
}

// watchOutput records what the compiler read. Where it followed the user's includes itself, it looked first beside
// each file of theirs.
func watchOutput(watch *cache.Watch, request *backend.Request, output *backend.Output) {
	module := request.Module
	followed := request.Source == nil || module.Whole
	for _, path := range append(texts(module.Files), output.Read...) {
		if strings.HasPrefix(path, request.Scratch+"/") {
			continue
		}
		watch.Read(path)
		if followed && !backend.IsSystem(path) {
			watch.Searched(filepath.Dir(path))
		}
	}
	if followed && module.Code != nil && mayIncludeNeighbour(module.Code) {
		watch.Searched(filepath.Dir(module.Code.Pos.File))
	}
}

// optionPaths returns what may be files or folders in compiler options, as in -Idir, @file and --pre-include=file.
func optionPaths(options []string) []string {
	var paths, libraries []string
	libraryFolders := filepath.SplitList(os.Getenv("LIBRARY_PATH"))
	for n, option := range options {
		if !strings.HasPrefix(option, "-") && n > 0 && (options[n-1] == "-L" || options[n-1] == "-l") {
			option = options[n-1] + option
		}
		if folder, ok := strings.CutPrefix(option, "-L"); ok {
			libraryFolders = append(libraryFolders, folder)
		} else if library, ok := strings.CutPrefix(option, "-l"); ok {
			libraries = append(libraries, "lib"+library+".a", "lib"+library+".so")
		} else if path := optionValue(option); path != "" {
			paths = append(paths, path)
		}
	}
	for _, folder := range libraryFolders {
		for _, library := range libraries {
			paths = append(paths, filepath.Join(folder, library))
		}
	}
	return paths
}

func optionValue(option string) string {
	if !strings.HasPrefix(option, "-") {
		return strings.TrimPrefix(option, "@")
	}
	if strings.HasPrefix(option, "-D") {
		return ""
	}
	if _, value, ok := strings.Cut(option, "="); ok && !strings.HasPrefix(option, "-I") {
		return value
	}
	for _, flag := range []string{"-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"} {
		if value, ok := strings.CutPrefix(option, flag); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
