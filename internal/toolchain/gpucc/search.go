package gpucc

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/headers"
)

// toolkitHeader matches the vendors' headers, in a folder that may hold any other library's too. hostHeader matches those
// among them that are for the host, which a run-time compiler cannot read.
var (
	toolkitHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(cu(da|b/|te|tlass|rand|Complex)|nv|mma|cooperative_groups|crt/|sm_|math_constants|hip|roc|ck)`)
	})
	hostHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`blas|fft|sparse|solver|rtc|nvtx|roctx|nvml|jpeg|JitLink|nvvm|smi|prof|tracer|interop|_api\.h|Typedefs|` +
			`GL\.h|occupancy|rand\.h|^cub/(cub\.cuh|device/|util_allocator)|^(hipcub|rocprim)/`)
	})
)

// RuntimeProvides reports whether a run-time compiler can include a header: one of gpujob's, or its toolkit's.
func RuntimeProvides(own headers.Set, folders []string) func(string) bool {
	return func(header string) bool {
		return own.Has(header) ||
			toolkitHeader().MatchString(header) && !hostHeader().MatchString(header) && backend.FindHeader(header, folders) != ""
	}
}

// OfflineProvides reports whether an offline compiler finds a header: one of gpujob's, its toolkit's or the machine's.
func OfflineProvides(own headers.Set, folders []string) func(string) bool {
	all := sync.OnceValue(func() []string { return slices.Concat(folders, backend.SystemFolders()) })
	return func(header string) bool { return own.Has(header) || backend.FindHeader(header, all()) != "" }
}

// MayRead returns the files that a unit could include under these options, whatever its conditions come to. It is for
// a compiler that does not say what it read.
func MayRead(unit Unit, options []string) []string {
	var folders []string
	flag := regexp.MustCompile(`(?m)^(?:(-I|--include-path=|-isystem|-iquote)|-include|--pre-include=)\n?(.+)`)
	for _, match := range flag.FindAllStringSubmatch(strings.Join(options, "\n"), -1) {
		if match[1] != "" {
			folders = append(folders, match[2])
		} else {
			unit.Text += "\n#include <" + match[2] + ">"
		}
	}
	return includedBy(unit, append(folders, ".", "/"))
}

// includedBy follows a unit's includes through the folders.
func includedBy(unit Unit, folders []string) []string {
	directive := regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)`)
	var files []string
	seen := map[string]bool{}
	var scan func(text string, beside ...string)
	scan = func(text string, beside ...string) {
		for line := range strings.Lines(text) {
			if !strings.Contains(line, "include") {
				continue
			}
			for _, match := range directive.FindAllStringSubmatch(line, 1) {
				if own, ok := unit.Headers[match[1]]; ok && !seen[match[1]] {
					seen[match[1]] = true
					scan(own)
				} else if path := backend.FindHeader(match[1], append(beside, folders...)); !ok && path != "" && !seen[path] {
					seen[path], files = true, append(files, path)
					contents, _ := os.ReadFile(path) // the compiler reports one that cannot be read
					scan(string(contents), filepath.Dir(path))
				}
			}
		}
	}
	scan(unit.Text)
	return files
}
