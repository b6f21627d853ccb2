// Package dynlib finds shared libraries and programs of the vendors' toolkits, and loads the libraries.
package dynlib

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// Vendor says where a toolkit is usually installed.
type Vendor struct {
	Variables []string // each may name an installation
	Roots     []string // globs
}

// The vendors.
var (
	ROCm = Vendor{[]string{"ROCM_PATH", "HIP_PATH"}, []string{"/opt/rocm", "/opt/rocm-*"}}
	CUDA = Vendor{[]string{"CUDA_HOME", "CUDA_PATH"}, []string{"/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"}}
)

var libraryFolders = []string{"lib", "lib64", "lib/*-linux-gnu", "targets/*/lib", "nvvm/lib64", "."}

// Library returns the path of the newest version of a library, such as "libhiprtc", in the first folder that has one.
// It loads nothing. If toolkit is not empty, it looks nowhere else. The error ends with install, which says what to install.
func (v Vendor) Library(name, toolkit, install string) (string, error) {
	folders := under(v.named(toolkit), libraryFolders)
	if toolkit == "" {
		folders = slices.Concat(folders, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")),
			under(v.usual(), libraryFolders), loaderFolders("/etc/ld.so.conf"),
			under([]string{"/usr"}, libraryFolders[:3]))
	}
	for _, folder := range folders {
		if path := newest(folder, name+".so"); path != "" {
			return path, nil
		}
	}
	return "", v.missing(name+".so", toolkit, "LD_LIBRARY_PATH, the system's library folders", install)
}

// Program returns the path of a program, such as "hipcc", under the same rules as Library.
func (v Vendor) Program(name, toolkit, install string) (string, error) {
	folders := under(v.named(toolkit), []string{"bin"})
	if toolkit == "" {
		folders = slices.Concat(folders, filepath.SplitList(os.Getenv("PATH")), under(v.usual(), []string{"bin"}))
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", v.missing(name, toolkit, "PATH", install)
}

// named lists the installations that the user pointed at.
func (v Vendor) named(toolkit string) []string {
	if toolkit != "" {
		return []string{toolkit}
	}
	var roots []string
	for _, variable := range v.Variables {
		roots = append(roots, os.Getenv(variable))
	}
	return roots
}

func (v Vendor) usual() []string {
	roots := []string{os.Getenv("CONDA_PREFIX")}
	for _, pattern := range v.Roots {
		found, _ := filepath.Glob(pattern)
		slices.SortFunc(found, func(a, b string) int { return compareVersions(b, a) })
		roots = append(roots, found...)
	}
	return roots
}

func (v Vendor) missing(name, toolkit, system, install string) error {
	where := "--toolkit " + toolkit
	if toolkit == "" {
		where = strings.Join(slices.Concat(v.Variables, []string{"CONDA_PREFIX", system}, v.Roots), ", ")
	}
	return diag.New(diag.Machine, "%s was not found (looked in %s)", name, where).WithCode(result.CodeNotInstalled).WithHint("%s", install)
}

// under lists the folders that exist below the roots.
func under(roots, patterns []string) []string {
	var folders []string
	for _, root := range roots {
		if root == "" {
			continue
		}
		root, _ = filepath.Abs(root)
		for _, pattern := range patterns {
			found, _ := fs.Glob(os.DirFS(root), pattern) // a root's own name is no pattern
			for _, folder := range found {
				folders = append(folders, filepath.Join(root, folder))
			}
		}
	}
	return folders
}

// loaderFolders reads the folders in an ld.so.conf.
func loaderFolders(path string) []string {
	text, _ := os.ReadFile(path) // a system without one has no such folders
	var folders []string
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if pattern, ok := strings.CutPrefix(line, "include "); ok {
			if !filepath.IsAbs(pattern) {
				pattern = filepath.Join(filepath.Dir(path), pattern)
			}
			files, _ := filepath.Glob(pattern)
			for _, file := range files {
				folders = append(folders, loaderFolders(file)...)
			}
		} else if filepath.IsAbs(line) {
			folders = append(folders, line)
		}
	}
	return folders
}

// newest returns the file with the highest soname, or failing that the unversioned one. Fully versioned files come
// last: a driver's folder may hold those of drivers that are no longer running.
func newest(folder, name string) string {
	if !filepath.IsAbs(folder) {
		return ""
	}
	directory, err := os.Open(folder)
	if err != nil {
		return ""
	}
	defer directory.Close()
	names, _ := directory.Readdirnames(0)
	names = slices.DeleteFunc(names, func(n string) bool { return n != name && !strings.HasPrefix(n, name+".") })
	rank := func(n string) int {
		if parts := strings.Count(n[len(name):], "."); parts < 2 {
			return 1 - parts
		}
		return 2
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), compareVersions(b, a)) })
	for _, n := range names {
		path := filepath.Join(folder, n)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func compareVersions(a, b string) int {
	return slices.CompareFunc(digitRuns(a), digitRuns(b), func(x, y string) int {
		m, _ := strconv.Atoi(x)
		n, _ := strconv.Atoi(y)
		return cmp.Compare(m, n)
	})
}

func digitRuns(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
