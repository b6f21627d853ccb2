package telemetrytest

import (
	_ "embed" // the stand-in's source
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

//go:embed nvml/standin.cc
var standIn string

// NVMLFile finds a file of NVML's development package, in NVML_HOME or a CUDA toolkit, as testenv.Need does.
func NVMLFile(t testing.TB, folder, name string) string {
	t.Helper()
	_, err := exec.LookPath("c++")
	testenv.Need(t, err)
	for _, root := range []string{os.Getenv("NVML_HOME"), os.Getenv("CUDA_HOME"), "/usr/local/cuda"} {
		found, _ := filepath.Glob(filepath.Join(root, "targets", "*", folder, name))
		header, _ := filepath.Glob(filepath.Join(root, "targets", "*", "include", "nvml.h"))
		if found != nil && header != nil {
			if text, _ := os.ReadFile(header[0]); strings.Contains(string(text), "nvmlDeviceGetTemperatureV") {
				return found[0]
			}
		}
	}
	testenv.Need(t, errors.New("NVML's header from CUDA 12.9 or later: .ci/install gets it, and sets NVML_HOME"))
	return ""
}

// NVML is a stand-in for libnvidia-ml, with two GPUs. The one at 0000:3b:00.0 is sound and busy until a test sets its
// figures. The one before it, at index 0, is always at 20 °C.
type NVML struct {
	Path string
	t    testing.TB
}

// NewNVML compiles the stand-in against the real header. It lacks the functions named.
func NewNVML(t testing.TB, without ...string) *NVML {
	t.Helper()
	include, folder := filepath.Dir(NVMLFile(t, "include", "nvml.h")), t.TempDir()
	n := &NVML{Path: filepath.Join(folder, "libnvidia-ml.so.1"), t: t}
	exports := testenv.Write(t, folder, "exports", "{ global: nvml*; local: "+strings.Join(append(without, "*"), "; ")+"; };")
	command := exec.Command("c++", "-shared", "-fPIC", "-Wno-deprecated-declarations", "-isystem", include, `-DFOLDER="`+folder+`"`,
		"-Wl,--version-script="+exports, "-o", n.Path, testenv.Write(t, folder, "standin.cc", standIn))
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("compiling the stand-in for NVML: %v\n%s", err, output)
	}
	return n
}

// Set replaces all earlier settings with these, such as "temperature 97". standin.cc has the names.
func (n *NVML) Set(settings ...string) {
	folder := filepath.Dir(n.Path)
	testenv.Must(n.t, os.Rename(testenv.Write(n.t, folder, "next", strings.Join(settings, "\n")), filepath.Join(folder, "settings")))
}
