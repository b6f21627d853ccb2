package hiptest

import (
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
)

func TestToolkitHasTheStrictRuntimeAndTheRealCompiler(t *testing.T) {
	_, err := dynlib.ROCm.Library("libhiprtc", "", "install hipRTC")
	testenv.Need(t, err)
	toolkit := Toolkit(t)
	if found, err := dynlib.ROCm.Library("libamdhip64", toolkit, ""); found != Runtime(toolkit) {
		t.Errorf("the toolkit's runtime is %q: %v", found, err)
	}
	t.Setenv("GPUJOB_CACHE", t.TempDir())
	tools := toolchain.New(toolchain.Options{Toolkit: toolkit})
	defer tools.Close()
	target, _ := device.Assumed(Arch)
	module := plan.Module{Kind: plan.Source, Code: &plan.Code{Text: "__global__ void k() {}"}, Kernels: []plan.Name{{Text: "k"}}}
	if image, err := tools.Build(&module, target); err != nil || image.Kernels["k"] == nil {
		t.Errorf("building with the toolkit gave %v", err)
	}
}
