package bind_test

import (
	"fmt"
	"testing"

	"github.com/gpujob/gpujob/internal/action"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/internal/testenv"
)

var (
	floats  = device.Param{Size: 8, Kind: dtype.Ptr, Pointee: dtype.F32}
	short   = device.Param{Size: 2, Kind: dtype.I16}
	untyped = device.Param{Size: 4}
)

// evaluate binds a launch of a kernel with one parameter. The array x lies at 0x1000, and the loop variable n is 3.
func evaluate(t *testing.T, arch, keys string, param device.Param) (launch device.Launch, err error) {
	t.Helper()
	target, err := device.Assumed(arch)
	testenv.Must(t, err)
	job, err := loader.Parse("job.yaml", []byte(`
modules: {m: {code: unread}}
buffers: {x: {type: f32, count: 4, init: 0}, ints: {type: i32, count: 4, init: 0}}
steps: [{for: n in range(4), steps: [{launch: {kernel: k, `+keys+`}}], verify: {x: 0}}]`), loader.Options{}).Jobs[0].Plan(target)
	testenv.Must(t, err)
	scope := bind.Scope(job)
	scope.Variables = []string{"n"}
	signature := &device.Signature{Name: "k", Params: []device.Param{param}}
	bound, err := bind.CompileLaunch(&job.Steps[0].For.Steps[0].Action.(*action.Launch).Launch, signature, &target, &scope)
	if err != nil {
		return launch, err
	}
	in := &fill.Inputs{Address: func(string) (uint64, error) { return 0x1000, nil }}
	in.Variables = []int64{0}
	resources := &device.Resources{SharedBytes: 1024, MaxThreads: 512}
	if err := bound.Evaluate(&launch, resources, in); err != nil {
		return launch, err
	}
	in.Variables[0] = 3
	err = bound.Update(&launch, resources, in)
	return launch, err
}

func TestArguments(t *testing.T) {
	for _, c := range []struct {
		arg            string
		param          device.Param
		bytes, refusal string
	}{
		{"x + n", floats, "0c10000000000000", ""},
		{"null", floats, "0000000000000000", ""},
		{"ptr(ints)", floats, "0010000000000000", ""},
		{"-n", short, "fdff", ""},
		{"f32(1)", untyped, "0000803f", ""},
		{"{a: u8(n), b: i16(2), c: [u8(4), u8(5)]}", device.Param{Size: 6, Kind: dtype.Struct}, "030002000405", ""},
		{"{a: u8(1), v: {x: u16(2), y: u16(3)}}", device.Param{Size: 8, Align: 4, Kind: dtype.Struct}, "0100000002000300", ""},
		{"ints", floats, "", "points to f32, and ints holds i32"},
		{"x + 2 * n", floats, "", "the offset 6 lies outside x"},
		{"1", floats, "", "is a pointer"},
		{"x", short, "", "is not a pointer"},
		{"20000 * n", short, "", "does not fit"},
		{"f16(1)", short, "", "takes i16"},
		{"1", untyped, "", "does not tell the type"},
		{"i64(1)", untyped, "", "has 4 bytes"},
		{"{a: i32(1)}", device.Param{Size: 8, Kind: dtype.Struct}, "", "this struct has 4"},
	} {
		t.Run(c.arg, func(t *testing.T) {
			launch, err := evaluate(t, "sm_90", "grid: 1, block: 1, args: ["+c.arg+"]", c.param)
			if c.refusal != "" {
				testenv.WantJobError(t, err, c.refusal)
			} else if got := fmt.Sprintf("%x", launch.Args); err != nil || got != c.bytes {
				t.Errorf("got %s and %v, want %s", got, err, c.bytes)
			}
		})
	}
}

func TestSizes(t *testing.T) {
	for _, c := range []struct{ arch, keys, want, refusal string }{
		{"sm_90", "threads: [100 + n, 5], block: [32, 2], shared: 8 * n", "[4 3 1] [32 2 1] 24", ""},
		{"sm_90", "threads: 0, block: 32", "[0 1 1] [32 1 1] 0", ""},
		{"sm_90", "grid: 1 << 24, block: 256", "[16777216 1 1] [256 1 1] 0", ""},
		{"gfx90a", "grid: 1 << 24, block: 256", "", "takes 0 to 16777215"},
		{"sm_90", "grid: 1, block: [1, 1, 65]", "", "65 threads along z"},
		{"sm_90", "grid: 1, block: 1024", "", "k takes at most 512"},
		{"gfx90a", "grid: 1, block: 1, shared: 65000", "", "beside the kernel's own 1024"},
	} {
		t.Run(c.keys, func(t *testing.T) {
			launch, err := evaluate(t, c.arch, c.keys+", args: [x]", floats)
			if c.refusal != "" {
				testenv.WantJobError(t, err, c.refusal)
			} else if got := fmt.Sprint(launch.Grid, launch.Block, launch.Shared); err != nil || got != c.want {
				t.Errorf("got %s and %v, want %s", got, err, c.want)
			}
		})
	}
}
