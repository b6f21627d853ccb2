// Package devicetest is the one suite that holds every device to package device's interface.
package devicetest

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/testenv"
)

// childVariable names the one test that a child process is to run.
const childVariable = "DEVICETEST_CHILD"

// aborted is how AMD's runtime reports a kernel's fault before ROCm 7, as it ends the process.
var aborted = regexp.MustCompile(`Memory access fault by GPU|aborting with error : HSA_STATUS_ERROR_`)

// Run tests the device that open returns. A process opens only one device, and a fault ruins it, so open is called in
// copies of the test program, each of which runs the calling test again.
func Run(t *testing.T, open func(*testing.T) device.Device) {
	useTemporaryCache(t)
	isolate(t, "work", false, func(t *testing.T) {
		opened := open(t)
		for _, test := range []struct {
			name string
			run  func(rig)
		}{
			{"info", testInfo}, {"allocate", testAllocate}, {"exhaustion", testExhaustion}, {"copies", testCopies},
			{"concurrent_copies", testConcurrentCopies}, {"arguments", testArguments}, {"extents", testExtents},
			{"rows", testRows}, {"pinned", testMemory(device.PinnedMemory)}, {"fine", testMemory(device.FineMemory)},
			{"managed", testMemory(device.ManagedMemory)}, {"queues", testQueues},
			{"order", testOrder}, {"shared", testShared}, {"refusals", testRefusals}, {"globals", testGlobals},
			{"indirect", testIndirect}, {"instances", testInstances}, {"reload", testReload},
			{"unknown_names", testUnknownNames}, {"time", testTime}, {"output", testOutput}, {"library", testLibrary},
			{"pool", testMemory(device.PoolMemory)}, {"pageable", testPageable}, {"boxes", testBoxes}, {"managed_boxes", testManagedBoxes},
			{"fills", testFills}, {"callbacks", testCallbacks}, {"staging", testStaging}, {"ext", testExt}, {"unchecked", testUnchecked},
			{"cooperative", testCooperative}, {"clusters", testClusters}, {"graph_vias", testGraphVias}, {"diamond", testDiamond},
			{"ring", testRing}, {"best_block", testBestBlock},
			{"registered", testMemory(device.RegisteredMemory)}, {"noncoherent", testMemory(device.NoncoherentMemory)},
			{"managed_host", testMemory(device.ManagedHostMemory)}, {"mapped", testMemory(device.MappedMemory)},
			{"compressible", testMemory(device.CompressibleMemory)},
			{"updates", testUpdates}, {"moved_edge", testMovedEdge}, {"empty_graph", testEmptyGraph}, {"failed_capture", testFailedCapture},
			{"launcher", testLauncher}, {"image_arrays", testImageArrays}, {"textures", testTextures}, {"surfaces", testSurfaces},
		} {
			t.Run(test.name, func(t *testing.T) { test.run(rig{t, opened, opened.Queue()}) })
		}
		testenv.Must(t, opened.Close())
	})
	for name, test := range map[string]func(rig){"fault_address": testIllegalAddress, "fault_assert": testAssert} {
		isolate(t, name, true, func(t *testing.T) {
			opened := open(t)
			test(rig{t, opened, opened.Queue()})
		})
	}
}

// RunOverlap tests that a real GPU, which open has asked to be Concurrent, runs the kernels of two queues at once.
func RunOverlap(t *testing.T, open func(*testing.T) device.Device) {
	isolate(t, "overlap", false, func(t *testing.T) {
		opened := open(t)
		t.Run("kernels", func(t *testing.T) { testOverlap(rig{t, opened, opened.Queue()}) })
		testenv.Must(t, opened.Close())
	})
}

// isolate runs a subtest in a process of its own.
func isolate(t *testing.T, name string, faults bool, test func(*testing.T)) {
	if wanted := os.Getenv(childVariable); wanted != "" {
		if wanted == t.Name()+"/"+name {
			t.Run(name, test)
		}
		return
	}
	t.Run(name, func(t *testing.T) {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v",
			"-test.run=^"+strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^")+"$",
			"-test.skip="+flag.Lookup("test.skip").Value.String())
		child.Env = append(os.Environ(), childVariable+"="+t.Name())
		output, err := child.CombinedOutput()
		text := regexp.MustCompile(`(?m)^=== .*\n`).ReplaceAllString(string(output), "")
		switch {
		case err != nil && (!faults || !aborted.MatchString(text)):
			t.Fatalf("%v\n%s", err, text)
		case strings.Contains(text, "--- SKIP: "+t.Name()+" "):
			t.Skip(text)
		case err == nil && !strings.Contains(text, "--- PASS: "+t.Name()+" "):
			t.Fatalf("the test did not run\n%s", text)
		}
		t.Log(text)
	})
}
