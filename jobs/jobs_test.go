// Package jobs_test holds the example jobs to their word: they pass, they notice a bug, and they compile for GPUs.
package jobs_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/cli"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

func gpujob(t *testing.T, wantStatus int, args ...string) string {
	t.Helper()
	var output bytes.Buffer
	if status := cli.Main(args, &output, &output); status != wantStatus {
		t.Fatalf("gpujob %s: exit status %d, want %d\n%s", strings.Join(args, " "), status, wantStatus, &output)
	}
	return output.String()
}

func putNumPyOnPath(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testenv.NumPy(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// fleet matches the jobs of `gpujob diagnose`, which warn on cpu of the limits that they cannot check.
const fleet = "^(bandwidth|compute_units|host_link|matrix_cores|memory|peer_link|sustained_load)$"

func TestTheFleetsJobsPassStrictly(t *testing.T) {
	gpujob(t, 0, "run", "fleet", "--device", "cpu", "--strict", "--set", "SECONDS=0.001", "--set", "LEVEL=2")
}

func TestEveryJobPassesStrictlyWithNoWarning(t *testing.T) {
	if output := gpujob(t, 0, "run", ".", "--device", "cpu", "--strict", "--skip", "numpy", "--skip", fleet); strings.Contains(output, "warning") {
		t.Error(output)
	}
}

func TestTheJobWithAReferenceInNumPy(t *testing.T) {
	putNumPyOnPath(t)
	gpujob(t, 0, "run", "numpy_reference.yaml", "--device", "cpu", "--strict")
}

func TestEachJobNoticesAPlantedBug(t *testing.T) {
	for _, bug := range []struct{ job, file, right, wrong, says string }{
		{"module_api_global", "vcpy.hip", "t % 16", "t % 15", "49 of 64"},
		{"llvm_ir_to_executable", "square.hip", "j < size", "j + 1 < size", "never written"},
		{"launch_kernel", "arguments.hip", "+ more.medium", "", "313"},
		{"setup_argument", "wrapping_add.hip", "(a[j]) +", "(a[j]) |", "differ"},
		{"complex_loading_behavior", "guest_library.hip", "*= 3", "*= 2", "foo returned 2"},
		{"saxpy", "saxpy.hip", "j < n", "j <= n", "guard band"},
		{"matmul", "matmul.hip", "right[step][across]", "right[across][step]", "differ"},
		{"reduction", "reduction.hip", "distance > 0", "distance > 1", "differ"},
		{"scan", "scan.hip", "t >= gap", "t > gap", "differ"},
		{"histogram", "histogram.hip", "own[bin] = 0", "own[bin] = 1", "differ"},
		{"bitonic_sort", "bitonic.hip", "low & length", "low & gap", "differ"},
		{"convolution", "convolution.hip", "weights[dy][dx]", "weights[dx][dy]", "differ"},
		{"jacobi", "jacobi.hip", "now[cell + 1]", "now[cell]", "differ"},
		{"nbody", "nbody.hip", "strength * dz", "strength * dy", ".z"},
		{"softmax", "softmax.hip", "sum += expf(__half2float(in[k]) - peak)", "sum += expf(__half2float(in[k]))", "differ"},
		{"mxfp4", "mxfp4.hip", "exponent == 0 ? 0.5f * fraction : ", "", "differ"},
		{"copy_pipeline", "pipeline.hip", "+ shift", "- shift", "differ"},
		{"graph", "moments.hip", "k < power", "k <= power", "differ"},
		{"pitched_stencil", "laplacian.hip", "row * out_pitch", "row * cols * sizeof(float)", "gap"},
		{"texture_filter", "enlarge.hip", "0.5f * col + 0.5f", "0.5f * col", "differ"},
		{"cooperative_reduction", "centre.hip", "grid.sync()", "__syncthreads()", "differ"},
		{"negative_test", "lookup.hip", "key < TABLE_SIZE", "key <= TABLE_SIZE", "did not fail"},
		{"attention", "attention.hip", "total * shrink + weight", "total + weight", "differ"},
		{"sine_sweep", "sine.hip", "sinf(x[j])", "sinf(fmodf(x[j], 6.2831855f))", "the worst error is"},
		{"numpy_reference", "fourier.hip", "imaginary -=", "imaginary +=", "differ"},
	} {
		t.Run(bug.job, func(t *testing.T) {
			if bug.job == "numpy_reference" {
				putNumPyOnPath(t)
			}
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS(".")); err != nil {
				t.Fatal(err)
			}
			source, err := os.ReadFile(filepath.Join("kernels", bug.file))
			if err != nil || !strings.Contains(string(source), bug.right) {
				t.Fatalf("%s lacks %q (%v)", bug.file, bug.right, err)
			}
			testenv.Write(t, folder, filepath.Join("kernels", bug.file), strings.Replace(string(source), bug.right, bug.wrong, 1))
			output := gpujob(t, 1, "run", filepath.Join(folder, bug.job+".yaml"), "--device", "cpu", "--fail-fast")
			if !strings.Contains(output, bug.says) {
				t.Errorf("the report does not say %q:\n%s", bug.says, output)
			}
		})
	}
}

func TestEveryJobCompilesForAMDAndNVIDIA(t *testing.T) {
	const withLibrary, withIR = "complex_loading_behavior", "llvm_ir_to_executable"
	for _, c := range []struct {
		compiler string
		release  float64
		archs    string
	}{{"hipRTC", 5, "gfx90a,gfx1030"}, {"hipRTC", 6, "gfx942,gfx1100"}, {"NVRTC", 11, "sm_80,sm_90"}} {
		t.Run(c.archs, func(t *testing.T) {
			testenv.NeedRelease(t, c.compiler, c.release)
			args := []string{"check", ".", "--arch", c.archs, "--skip", withLibrary}
			if c.compiler == "NVRTC" {
				args = append(args, "--skip", withIR)
			}
			gpujob(t, 0, args...)
			for _, source := range []string{"kernels/vector_add.hip", "kernels/guest_library.hip"} {
				gpujob(t, 0, "build", source, "--arch", c.archs, "-o", os.DevNull)
			}
		})
	}
	t.Run("the fleet's on sm_75", func(t *testing.T) {
		testenv.NeedRelease(t, "NVRTC", 11)
		gpujob(t, 0, "check", "builtin:fleet", "--arch", "sm_75")
	})
	t.Run("libnvvm", func(t *testing.T) {
		testenv.Compiler(t, "libnvvm")
		testenv.NeedRelease(t, "NVRTC", 12) // for version 2 of NVVM IR
		gpujob(t, 0, "check", withIR+".yaml", "--arch", "sm_80,sm_90")
	})
	for compiler, archs := range map[string]string{"hipcc": "gfx90a,gfx1030", "nvcc": "sm_90"} {
		t.Run(compiler, func(t *testing.T) {
			testenv.Compiler(t, compiler)
			gpujob(t, 0, "check", withLibrary+".yaml", "--arch", archs)
		})
	}
}
