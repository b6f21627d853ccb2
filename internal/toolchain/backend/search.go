package backend

import (
	"os"
	"path/filepath"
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

// SystemFolders returns the folders in which a host compiler finds the C and C++ libraries' headers: those of the
// installations that hold these compilers, and then the machine's.
func SystemFolders(compilers ...string) []string {
	var folders []string
	for _, compiler := range append(compilers, "/usr/bin/cc") {
		folders = append(folders, IncludeFolders(compiler,
			"include/c++/*", "lib/gcc/*/*/include/c++", "lib/gcc/*/*/include", "local/include", "include", "include/*-linux-gnu")...)
	}
	return folders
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
