package gpucc_test

import (
	"slices"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// hostCalls returns the library in one spelling, and those of its functions that a device with these features can run.
func hostCalls(spelling string, has device.Feature) (plan.Module, []string) {
	module, functions := fromFile(plan.Library, "testdata/host_calls.hip"), []string{"boxes", "events", "built_graph", "captured_graph"}
	module.Defines = []plan.Define{{Name: spelling, Value: "1"}}
	if has&device.Cooperative != 0 {
		functions = append(functions, "cooperative")
	}
	if has&device.Textures != 0 {
		module.Defines, functions = append(module.Defines, plan.Define{Name: "IMAGES", Value: "1"}), append(functions, "images")
	}
	return module, functions
}

func TestHostCallsBuildInTheOtherSpelling(t *testing.T) {
	for spelling, r := range map[string]rig{"IN_CUDA": amd(), "IN_HIP": nvidia()} {
		t.Run(spelling, func(t *testing.T) {
			module, functions := hostCalls(spelling, device.Cooperative|device.Textures)
			file, err := codeobject.Parse(r.mustBuild(t, module).Image.Code)
			testenv.Must(t, err)
			for _, function := range functions {
				if !slices.Contains(file.Host.Functions, function) {
					t.Errorf("%s is not among %v", function, file.Host.Functions)
				}
			}
		})
	}
}

func runHostCalls(t *testing.T, d device.Device) {
	tools := toolchain.New(toolchain.Options{})
	defer tools.Close()
	for _, spelling := range []string{"IN_HIP", "IN_CUDA"} {
		t.Run("host_calls_"+spelling, func(t *testing.T) {
			module, functions := hostCalls(spelling, d.Info().Has)
			image, err := tools.Build(&module, d.Info())
			testenv.Must(t, err)
			library, err := d.OpenLibrary(image)
			testenv.Must(t, err)
			for _, function := range functions {
				t.Run(function, func(t *testing.T) {
					if line, err := library.Call(function, nil); line != 0 || err != nil {
						t.Errorf("host_calls.hip:%d: %v", line, err)
					}
				})
			}
			testenv.Must(t, library.Close())
		})
	}
}
