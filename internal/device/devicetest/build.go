package devicetest

import (
	"embed"
	"fmt"
	"os"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
)

//go:embed kernels
var sources embed.FS

// Vias is every way to pass arguments.
var Vias = []device.Via{device.ViaParams, device.ViaExtra, device.ViaLaunchKernel, device.ViaSetupArgument}

// images keeps what this process has built, apart from those that are files in a test's folder.
var images = map[string]*device.Image{}

// Image returns kernels/module.hip, built for a device.
func Image(t testing.TB, target device.Info) *device.Image {
	t.Helper()
	return build(t, target, "module.hip", plan.Module{
		Kind: plan.Source, Vias: Vias, Globals: names("counter", "steps", "hidden", "secret_address"),
		Kernels: names("nothing", "add", "mixed", "shape", "bump", "stage", "bounded"),
	})
}

// PlainImage returns a module that has only the kernel `add`, and no variables.
func PlainImage(t testing.TB, target device.Info) *device.Image {
	t.Helper()
	return build(t, target, "library.hip", plan.Module{Kind: plan.Source, Vias: Vias, Kernels: names("add")})
}

func outputImage(t testing.TB, target device.Info) *device.Image {
	t.Helper()
	return build(t, target, "output.hip", plan.Module{Kind: plan.Source, Vias: Vias, Kernels: names("say", "demand")})
}

func gridImage(t testing.TB, target device.Info) *device.Image {
	t.Helper()
	return build(t, target, "grid.hip", plan.Module{Kind: plan.Source, Vias: Vias[:1], Kernels: names("gather", "meet", "cluster_size")})
}

// ViewsImage returns kernels/views.hip, built for a device that has textures.
func ViewsImage(t testing.TB, target device.Info) *device.Image {
	t.Helper()
	return build(t, target, "views.hip", plan.Module{Kind: plan.Source, Whole: true, Vias: Vias[:1], Kernels: names("fetch", "sample", "sample_layer", "paint")})
}

func libraryImage(t testing.TB, target device.Info) *device.Image {
	t.Helper()
	return build(t, target, "library.hip", plan.Module{Kind: plan.Library})
}

func build(t testing.TB, target device.Info, file string, module plan.Module) *device.Image {
	t.Helper()
	key := fmt.Sprint(file, module.Kind, target.Arch, target.Features)
	if image := images[key]; image != nil {
		return image
	}
	text, err := sources.ReadFile("kernels/" + file)
	testenv.Must(t, err)
	module.Name, module.Files = file, names(testenv.Write(t, t.TempDir(), file, string(text)))
	useTemporaryCache(t)
	tools := toolchain.New(toolchain.Options{})
	t.Cleanup(tools.Close)
	image, err := tools.Build(&module, target)
	if err != nil && diag.ClassOf(err) == diag.Machine {
		testenv.Need(t, err)
	}
	testenv.Must(t, err)
	if image.Path == "" {
		images[key] = image
	}
	return image
}

// useTemporaryCache lets the processes of one test share what they build.
func useTemporaryCache(t testing.TB) {
	if os.Getenv(childVariable) == "" {
		t.Setenv("GPUJOB_CACHE", t.TempDir())
	}
}

func names(texts ...string) []plan.Name {
	list := make([]plan.Name, len(texts))
	for n, text := range texts {
		list[n].Text = text
	}
	return list
}
