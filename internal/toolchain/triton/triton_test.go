package triton_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/action"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/triton"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

// files is a kernel's folder. Its code is PTX, which needs no compiler: a file's format is told from its contents.
type files map[string]string

const (
	usualJSON = `{"name": "scale", "target": {"backend": "cuda", "arch": 90, "warp_size": 32},
 "num_warps": 4, "num_ctas": 1, "shared": 512, "maxnreg": null}`
	usualIR = `module {
  tt.func private @helper(%p: i64) {
  }
  tt.func public @scale(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32, tt.pointer_range = 32 : i32} loc("a, (\"b{"(#loc)),
      %count: i32 {tt.divisibility = 16 : i32} loc("count"(#loc)), %arg2: f32) attributes {noinline = false} {
  }
}`
	usualParams = ".param .u64 a, .param .u32 b, .param .f32 c"
	usualLaunch = "grid: 3, args: [x, 32, 1]"
)

func code(params string) string {
	return ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry scale(" + params + ")\n{\nret;\n}\n"
}

func usual() files {
	return files{"scale.json": usualJSON, "scale.ttir": usualIR, "scale.cubin": code(usualParams + ", .param .u64 d, .param .u64 e")}
}

// withDescriptor is a kernel that takes a tensor descriptor of one axis.
func withDescriptor(element string, box int) files {
	return usual().withKeys(fmt.Sprintf(`"tensordesc_meta": [{"swizzle": 1, "block_size": [%d]}]`, box)).
		with("scale.ttir", fmt.Sprintf("tt.func public @scale(%%d: !tt.tensordesc<tensor<%dx%s>>, %%d_0: i32, %%d_1: i64) {}", box, element)).
		with("scale.cubin", code(".param .align 64 .b8 a[128], .param .u32 b, .param .u64 c"))
}

func (f files) with(name, text string) files {
	f[name] = text
	return f
}

func (f files) withKeys(keys string) files {
	return f.with("scale.json", strings.Replace(usualJSON, `"maxnreg": null`, keys, 1))
}

func (f files) without(name string) files {
	delete(f, name)
	return f
}

func (f files) write(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range f {
		testenv.Write(t, ".", name, text)
	}
}

func planned(t *testing.T, target device.Info, module, keys string) (*plan.Job, error) {
	t.Helper()
	return loader.Parse("job.yaml", []byte(`modules: {m: `+module+`}
buffers: {x: {type: f32, count: 64, init: 0}, halves: {type: f16, count: 64, init: 0}, big: {type: f32, count: 1 << 29, init: 0}}
views: {tile: {tensor_map: halves, box: [16], swizzle: 32}, wide: {tensor_map: halves, box: [32]}, floats: {tensor_map: x, box: [8], swizzle: 32}}
steps:
- for: n in range(4)
  steps: [{launch: {`+keys+`}}]
  verify: {x: 0}`), loader.Options{}).Jobs[0].Plan(target)
}

func assumed(t *testing.T, arch string) device.Info {
	t.Helper()
	target, err := device.Assumed(arch)
	testenv.Must(t, err)
	return target
}

// launched takes a launch as far as a device would get it. Every array lies at 0x1000, and n is 0 and then 3.
func launched(t *testing.T, tools *toolchain.Toolchain, arch, keys string) (launch device.Launch, err error) {
	t.Helper()
	target := assumed(t, arch)
	job, err := planned(t, target, "{triton: scale.json}", keys)
	if err != nil {
		return launch, err
	}
	image, err := tools.Build(job.Modules[0], target)
	if err != nil {
		return launch, err
	}
	scope := bind.Scope(job)
	scope.Variables = []string{"n"}
	signature := image.Kernels["scale"]
	bound, err := bind.CompileLaunch(&job.Steps[0].For.Steps[0].Action.(*action.Launch).Launch, signature, &target, &scope)
	if err != nil {
		return launch, err
	}
	if err := bound.CheckConstants(); err != nil {
		return launch, err
	}
	in := &fill.Inputs{Address: func(string) (uint64, error) { return 0x1000, nil }}
	in.TensorMap = func(string) ([]byte, error) { return bytes.Repeat([]byte{0xab}, device.TensorMapBytes), nil }
	in.Variables = []int64{0}
	testenv.Must(t, bound.Evaluate(&launch, &signature.Resources, in)) // what is wrong on every pass has shown by now
	in.Variables[0] = 3
	err = bound.Update(&launch, &signature.Resources, in)
	return launch, err
}

func newToolchain(t *testing.T) *toolchain.Toolchain {
	tools := toolchain.New(toolchain.Options{})
	t.Cleanup(tools.Close)
	return tools
}

func TestLaunches(t *testing.T) {
	const (
		sizes = "[3 1 1] of [128 1 1] in [0 0 0], 512 B, false: "
		args  = "0010000000000000" + "20000000" + "0000803f"
		null  = "0000000000000000"
	)
	asSaved := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, c := range map[string]struct {
		files      files
		keys, want string
	}{
		"two hidden arguments": {usual(), usualLaunch, sizes + args + null + null},
		"none":                 {usual().with("scale.cubin", code(usualParams)), usualLaunch, sizes + args},
		"BOM and CRLF":         {usual().with("scale.json", asSaved(usualJSON)).with("scale.ttir", asSaved(usualIR)), usualLaunch, sizes + args + null + null},
		"all written out":      {usual(), "kernel: scale, block: [128, 1], shared: 512, threads: 257, args: [x, 32, 1]", sizes + args + null + null},
		"aligned in a loop":    {usual(), "grid: 3, args: [x + 4 * n, -16 * n, 1]", sizes + "3010000000000000d0ffffff0000803f" + null + null},
		"cooperative": {usual().withKeys(`"launch_cooperative_grid": true, "warp_size": 64`), usualLaunch,
			"[3 1 1] of [256 1 1] in [0 0 0], 512 B, true: " + args + null + null},
		"clusters along x": {usual().withKeys(`"num_ctas": 2`), usualLaunch, "[6 1 1] of [128 1 1] in [2 1 1], 512 B, false: " + args + null + null},
		"clusters with a shape": {usual().withKeys(`"num_ctas": 4, "cluster_dims": [2, 2, 1]`), usualLaunch,
			"[6 2 1] of [128 1 1] in [2 2 1], 512 B, false: " + args + null + null},
		"a tensor descriptor": {withDescriptor("f16", 16), "grid: 3, args: [tile, 64, 1]",
			sizes + strings.Repeat("ab", device.TensorMapBytes) + "40000000000000000100000000000000"},
		"scratch": {usual().withKeys(`"global_scratch_size": 128, "global_scratch_align": 128`), "grid: 2, args: [x, 32, 1, x]",
			"[2 1 1] of [128 1 1] in [0 0 0], 512 B, false: " + args + "0010000000000000" + null},
	} {
		t.Run(name, func(t *testing.T) {
			c.files.write(t)
			l, err := launched(t, newToolchain(t), "sm_90", c.keys)
			testenv.Must(t, err)
			if got := fmt.Sprintf("%v of %v in %v, %d B, %v: %s", l.Grid, l.Block, l.Cluster, l.Shared, l.Cooperative, hex.EncodeToString(l.Args)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestMistakes(t *testing.T) {
	scratch := func() files { return usual().withKeys(`"global_scratch_size": 128, "global_scratch_align": 128`) }
	cooperative := func() files { return usual().withKeys(`"launch_cooperative_grid": true`) }
	ir := func(old, replacement string) files {
		return usual().with("scale.ttir", strings.Replace(usualIR, old, replacement, 1))
	}
	for _, c := range []struct {
		files      files
		keys, want string
	}{
		{usual(), "grid: 1, args: [x + 1, 32, 1]", "job.yaml:6:37: parameter 1 of scale (f32* x) was compiled for an address that is a multiple of 16 bytes, and x + 1 lies 4 past one"},
		{usual(), "grid: 1, args: [ptr(x + n), 32, 1]", "x + 3 lies 12 past one"},
		{usual(), "grid: 1, args: [x, 33, 1]", "job.yaml:6:40: parameter 2 of scale (i32 count) was compiled for a multiple of 16, and the argument is 33"},
		{usual(), "grid: 1, args: [x, u32(n), 1]", "and the argument is 3"},
		{usual(), "grid: 1, args: [big, 32, 1]", "at most 2147483647 bytes, and big has 2147483648"},
		{usual(), "grid: 1, args: [halves, 32, 1]", "points to f32, and halves holds f16"},
		{usual(), "grid: 1, args: [x, 32, 1, 512]", "the kernel is scale(f32* x, i32 count, f32)\n  what Triton compiled in is no parameter"},
		{usual(), "block: 64, " + usualLaunch, "job.yaml:6:28: Triton compiled the kernel for `block: 128`"},
		{usual(), "block: [128, 2], " + usualLaunch, "`block: 128`"},
		{usual(), "block: 128 + n, " + usualLaunch, "`block: 128`"},
		{usual(), "shared: 0, " + usualLaunch, "`shared: 512`"},
		{usual(), "cluster: 3, " + usualLaunch, "for no `cluster`"},
		{usual(), "kernel: other, " + usualLaunch, `no kernel "other"`},
		{withDescriptor("f16", 16), "grid: 1, args: [wide, 64, 1]", "with {box: [16], swizzle: 32}, and wide has {box: [32], swizzle: 0}"},
		{withDescriptor("i32", 8), "grid: 1, args: [floats, 64, 1]", "is a map of i32, and x holds f32"},
		{withDescriptor("f16", 16), "grid: 1, args: [halves, 64, 1]", "(tensor_map<f16> d) is not a pointer"},
		{cooperative(), "cooperative: false, " + usualLaunch, "was compiled for a cooperative launch"},
		{cooperative(), "via: extra, " + usualLaunch, "cannot go with `via: extra`"},
		{scratch(), usualLaunch, "a buffer for its own use, with 128 bytes for each block"},
		{scratch(), "grid: 3, args: [x, 32, 1, x]", "so 384 for this grid, and x has 256"},
		{scratch(), "grid: n, args: [x, 32, 1, x]", "so 384 for this grid"},
		{scratch(), "grid: 1, args: [x, 32, 1, null]", "and null has 0"},
		{scratch().with("scale.cubin", code(usualParams)), usualLaunch, "no parameter for its scratch memory"},
		{usual().withKeys(`"profile_scratch_size": 8`), usualLaunch, "instrumented"},
		{usual().withKeys(`"cluster_dims": []`), usualLaunch, "three `cluster_dims`"},
		{usual().withKeys(`"num_warps": 0`), usualLaunch, "needs a `num_warps`"},
		{usual().withKeys(`"target": {"backend": "xpu"}`), usualLaunch, `backend "xpu"`},
		{usual().withKeys(`"target": {"backend": "hip"}`), usualLaunch, "cannot read scale.hsaco"},
		{usual().withKeys(`"shared": "much"`), usualLaunch, "shared cannot be this string"},
		{usual().withKeys(`?`), usualLaunch, "scale.json:2:48: the file is not JSON"},
		{usual().with("scale.json", ""), usualLaunch, "scale.json:1:1: the file is not JSON"},
		{usual().with("scale.json", "{}"), usualLaunch, "job.yaml:1:23: scale.json is not Triton's description of a kernel"},
		{usual().without("scale.json"), usualLaunch, "cannot read scale.json: no such file"},
		{usual().without("scale.ttir"), usualLaunch, "job.yaml:1:23: cannot read scale.ttir"},
		{usual().without("scale.cubin"), usualLaunch, "job.yaml:1:23: cannot read scale.cubin"},
		{usual().with("scale.cubin", ""), usualLaunch, "scale.cubin: the file is empty"},
		{usual().with("scale.cubin", code(".param .u64 a")), usualLaunch, "it has 3 parameters, and the code has 1"},
		{usual().with("scale.ttir", usualIR[:strings.Index(usualIR, "%count")]), usualLaunch, "scale.ttir:4:24: the list of the kernel's parameters does not end"},
		{ir(", %arg2: f32", ""), usualLaunch, "it has 2 parameters, and the code has 5"},
		{ir("%arg2: f32", "%arg2: f64"), usualLaunch, "parameter 3 is f64, and has 4 bytes in the code"},
		{ir("%arg2: f32", "f32"), usualLaunch, "scale.ttir:5:68: parameter 3 is not of the form"},
		{ir("@scale", "@other"), usualLaunch, "this is the kernel other"},
		{ir("public", "private"), usualLaunch, "not Triton's IR"},
	} {
		t.Run(c.want, func(t *testing.T) {
			c.files.write(t)
			_, err := launched(t, newToolchain(t), "sm_90", c.keys)
			testenv.WantJobError(t, err, c.want)
		})
	}
}

func TestGroupFile(t *testing.T) {
	_, err := triton.Read(filepath.Join("cache", "__grp__scale.json"))
	testenv.WantJobError(t, err, "list of a kernel's files", "name cache/scale.json")
}

func TestOtherDevices(t *testing.T) {
	usual().write(t)
	for arch, want := range map[string]string{"gfx90a": "has no code for gfx90a; it holds", "cpu": "is `triton`, which is for a GPU"} {
		_, err := launched(t, newToolchain(t), arch, usualLaunch)
		testenv.WantJobError(t, err, want)
	}
}

func TestOnlyATritonVariantGivesTheBlock(t *testing.T) {
	usual().write(t)
	const module = "{code: unread, variants: [{device: cuda, triton: scale.json}]}"
	job, err := planned(t, assumed(t, "sm_90"), module, usualLaunch)
	testenv.Must(t, err)
	var inputs []string
	for path := range job.Inputs() {
		inputs = append(inputs, path)
	}
	slices.Sort(inputs)
	if diff := cmp.Diff([]string{"scale.cubin", "scale.json", "scale.ttir"}, inputs); diff != "" {
		t.Error(diff)
	}
	_, err = planned(t, assumed(t, "cpu"), module, usualLaunch)
	testenv.WantJobError(t, err, "needs `kernel`", "needs `block`")
}

func TestAChangedSideFileIsReadAgain(t *testing.T) {
	for name, text := range map[string]string{
		"scale.ttir": strings.ReplaceAll(usualIR, "= 16", "= 64"),
		"scale.json": usual().withKeys(`"global_scratch_size": 8`)["scale.json"],
	} {
		usual().write(t)
		time.Sleep(30 * time.Millisecond) // a module whose files have only just been written is not kept
		tools := newToolchain(t)
		_, err := launched(t, tools, "sm_90", usualLaunch)
		testenv.Must(t, err)
		testenv.Write(t, ".", name, text)
		_, err = launched(t, tools, "sm_90", usualLaunch)
		testenv.WantJobError(t, err, "job.yaml:6:")
	}
}
