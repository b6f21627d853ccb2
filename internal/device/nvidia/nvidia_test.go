package nvidia

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/devicetest"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestPresent(t *testing.T) {
	for file, want := range map[string]bool{"dev/nvidia3": true, "dev/nvidiactl": false, "proc/driver/nvidia/version": false} {
		root := t.TempDir()
		testenv.Write(t, root, file, "")
		if got := present(root); got != want {
			t.Errorf("with %s: got %v", file, got)
		}
	}
}

func TestHasVariables(t *testing.T) {
	for arch, release := range map[string]float64{"sm_80": 11, "sm_90": 11, "sm_120": 12.8} {
		t.Run(arch, func(t *testing.T) {
			testenv.NeedRelease(t, "NVRTC", release)
			target, _ := device.Assumed(arch)
			var d driver
			if !d.HasVariables(devicetest.Image(t, target).Code) || d.HasVariables(devicetest.PlainImage(t, target).Code) {
				t.Error("the cubin is misjudged")
			}
		})
	}
}

// driverWith returns a toolkit whose driver has only cuInit, with this body.
func driverWith(t *testing.T, body string) device.Options {
	_, err := exec.LookPath("c++")
	testenv.Need(t, err)
	toolkit := t.TempDir()
	source := testenv.Write(t, toolkit, "driver.cpp", "#include <stdlib.h>\nextern \"C\" int cuInit(unsigned) {"+body+"}")
	if output, err := exec.Command("c++", "-shared", "-fPIC", source, "-o", filepath.Join(toolkit, "libcuda.so.1")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return device.Options{Toolkit: toolkit}
}

func TestOpenSetsVariablesBeforeTheDriverStarts(t *testing.T) {
	// The status shows what the driver saw.
	options := driverWith(t, `return 1000 + 100 * atoi(getenv("CUDA_VISIBLE_DEVICES")) + atoi(getenv("CUDA_DEVICE_MAX_CONNECTIONS"));`)
	for chosen, want := range map[string]string{"": "CUDA error 1501", "32": "CUDA error 1532"} {
		t.Setenv(visible, "3,5")
		t.Setenv(connections, chosen)
		if _, err := Open(1, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if left := os.Getenv(visible); left != "3,5" {
			t.Errorf("the failure left %s=%s", visible, left)
		}
	}
}

func TestConcurrentLeavesTheHardwareQueuesAlone(t *testing.T) {
	options := driverWith(t, `return 1000 + atoi(getenv("CUDA_DEVICE_MAX_CONNECTIONS"));`)
	options.Concurrent = true
	t.Setenv(connections, "")
	if _, err := Open(0, options); err == nil || !strings.Contains(err.Error(), "CUDA error 1000") {
		t.Errorf("got %v, want the variable still empty", err)
	}
}

func TestListSaysWhyThereAreNone(t *testing.T) {
	t.Setenv(visible, "")
	for body, want := range map[string]string{
		"return 100;": `sees no GPU with CUDA_VISIBLE_DEVICES=""`,
		"return 803;": "does not start (cuInit: CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)",
		"return 0;":   "cuDeviceGetCount: this NVIDIA driver lacks the function",
	} {
		_, err := List(driverWith(t, body))
		if err == nil || diag.ClassOf(err) != diag.Machine || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
