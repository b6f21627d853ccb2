package amd

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// Present reports whether the machine shows an AMD GPU, whether or not a runtime can use it. It loads nothing.
func Present() bool {
	return present("/", func() bool {
		_, err := dynlib.ROCm.Library("libamdhip64", "", "")
		return err == nil
	})
}

func present(root string, hasRuntime func() bool) bool {
	find := func(pattern string) []string {
		found, _ := filepath.Glob(filepath.Join(root, pattern)) // the patterns are well formed
		return found
	}
	// Under WSL every vendor's GPU is /dev/dxg. It is AMD's if Windows has AMD's driver, or if HIP is installed and
	// Windows has no driver of NVIDIA's.
	if find("dev/dxg") != nil {
		return find("usr/lib/wsl/drivers/*/amdxc64.so") != nil || find("usr/lib/wsl/drivers/*/*/amdxc64.so") != nil ||
			find("usr/lib/wsl/lib/libcuda.so.1") == nil && hasRuntime()
	}
	// A container with no GPU still sees its host's sysfs, so the device file must be there too.
	if find("dev/kfd") == nil {
		return false
	}
	nodes := find("sys/class/kfd/kfd/topology/nodes/*/gpu_id")
	for _, node := range nodes {
		if id, _ := os.ReadFile(node); strings.TrimSpace(string(id)) != "0" { // a processor's node has 0
			return true
		}
	}
	return len(nodes) == 0
}
