package backend

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IncludeFolders returns the folders that match the patterns, below the installation that holds a compiler's library
// or program.
func IncludeFolders(compiler string, patterns ...string) []string {
	root := filepath.Dir(filepath.Dir(compiler))
	if strings.HasSuffix(filepath.Dir(compiler), "-linux-gnu") { // as in Debian's /usr/lib/x86_64-linux-gnu
		root = filepath.Dir(root)
	}
	var folders []string
	for _, pattern := range patterns {
		found, _ := filepath.Glob(filepath.Join(root, pattern))
		folders = append(folders, found...)
	}
	return folders
}

// SystemFolders returns the folders in which a host compiler finds the C and C++ libraries' headers: those that the
// environment names, those of the installations that hold these compilers, and then the machine's.
func SystemFolders(compilers ...string) []string {
	folders := pathFolders()
	for _, compiler := range append(compilers, "/usr/bin/cc") {
		folders = append(folders, IncludeFolders(compiler,
			"include/c++/*", "lib/gcc/*/*/include/c++", "lib/gcc/*/*/include", "local/include", "include", "include/*-linux-gnu")...)
	}
	return folders
}

// pathFolders returns the folders that the environment adds to a C++ compiler's include path.
func pathFolders() []string {
	var folders []string
	for _, variable := range []string{"CPATH", "CPLUS_INCLUDE_PATH"} {
		for _, folder := range filepath.SplitList(os.Getenv(variable)) {
			folders = append(folders, filepath.Clean(folder)) // an empty one is the working directory
		}
	}
	return folders
}

// UsersPathFolders returns those of the environment's include folders that hold the user's own headers. A cluster's modules
// also put toolkits and system libraries there, whose headers are left to the compilers.
func UsersPathFolders() []string {
	return slices.DeleteFunc(pathFolders(), func(folder string) bool {
		return slices.ContainsFunc([]string{"cuda_runtime.h", "hip/hip_runtime.h", "cub/cub.cuh", "stdio.h", "cstdio"}, func(header string) bool {
			return isFile(filepath.Join(folder, header))
		})
	})
}

// FindHeader returns the path of a header in the first folder that has it, or "".
func FindHeader(header string, folders []string) string {
	for _, folder := range folders {
		if path := filepath.Join(folder, header); isFile(path) {
			return path
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
