package loader

import (
	"strings"
	"sync"
	"testing"

	"github.com/gpujob/gpujob/internal/action"
	"github.com/gpujob/gpujob/internal/job/plan"
)

func TestParams(t *testing.T) {
	made := planOn(t, "gfx90a", `
params:
  HALF: N / 2
  N: 1 << 4
  T: unsigned int
  BYTES: N * sizeof(T)
  COUNT: 1e3
  SCALE: 2.0
  BLOCK: {cpu: 1, gfx9*: 2 * device.warp_size, gpu: 3}
  ELSEWHERE: {cuda: 1}
  UNUSED: $ELSEWHERE
  input: input.npy
  out: out/results
  KERNEL: scan<$T, ${N}>
  NOT_A_NUMBER: nan
  OVERRIDDEN: {cuda: 1}
`+checked, "OVERRIDDEN=N + 1")
	number := func(name, value string) plan.Param { return plan.Param{Name: name, Value: value, IsNumber: true} }
	expect(t, "params", made.Params, []plan.Param{
		number("HALF", "8"), number("N", "16"), {Name: "T", Value: "unsigned int"}, number("BYTES", "64"), number("COUNT", "1000"),
		number("SCALE", "2.0"), number("BLOCK", "128"), {Name: "input", Value: "input.npy"}, {Name: "out", Value: "out/results"},
		{Name: "KERNEL", Value: "scan<unsigned int, 16>"}, {Name: "NOT_A_NUMBER", Value: "nan"}, number("OVERRIDDEN", "17"),
	})
}

func TestSubstitution(t *testing.T) {
	made := planOn(t, "sm_90", `
name: gemm_$T
matrix: {T: [float], OP: [a/b]}
params: {N: 2 + 3, WHOLE: 1e1, RAMP: i * N}
buffers:
  y: {type: $T, count: $N * 2, init: RAMP / $WHOLE}
modules:
  m: {code: "// $T", options: [$$5, $1, -DN=$N, "${T}4", $arch]}
steps:
  - name: $T of $N
    save: {y: $device/$job.npy}
  - exec: {command: [cp, $dir/y.npy, "$$dir"]}
`)
	expect(t, "name", made.Name, "gemm_float[T=float,OP=a/b]")
	expect(t, "count", made.Arrays[0].Shape.Count(), 10)
	expect(t, "init", show(made.Arrays[0].Init.Formula), "((i * 5) / 10)")
	expect(t, "the divisor's kind", made.Arrays[0].Init.Formula.Expr.Args[1].Number.Kind.String(), "f64")
	expect(t, "code", made.Modules[0].Code.Text, "// $T")
	expect(t, "options", made.Modules[0].Options, []string{"$5", "$1", "-DN=5", "float4", "sm_90"})
	expect(t, "step", made.Steps[0].Name, "float of 5")
	expect(t, "path", made.Steps[0].Action.(*action.Save).Paths[0].Text, "sm_90/gemm_float_T=float_OP=a_b_e6d6f131.npy")
	expect(t, "command", made.Steps[1].Action.(*action.Exec).Command, [][]string{{"cp"}, {"", "/y.npy"}, {"$dir"}})
}

func TestMatrix(t *testing.T) {
	const job = `
params: {BLOCK: {cpu: 1, gpu: 2}, TOL: 0}
matrix:
  case: [{T: half, TOL: 1e-3}, {T: float, TOL: 1e-6}, {T: int}]
  N: [7, 300]
  exclude: N == 7 && sizeof(T) == 4
` + checked
	for _, c := range []struct{ settings, want string }{
		{"", "job[T=half,TOL=1e-3,N=7] job[T=half,TOL=1e-3,N=300] job[T=float,TOL=1e-6,N=300] job[T=int,N=300]"},
		{"T=float", "job[T=float,TOL=1e-6,N=300]"},
		{"TOL=0.001 N=5", "job[T=half,TOL=1e-3,N=5]"},
		{"T=half TOL=1 N=7", "job[T=half,TOL=1,N=7]"},
		{"TOL=1 N=300", "job[T=half,TOL=1,N=300] job[T=float,TOL=1,N=300] job[T=int,TOL=1,N=300]"},
	} {
		expect(t, c.settings, jobNames(loadText(job, strings.Fields(c.settings)...)), strings.Fields(c.want))
	}
	first := loadText(job).Jobs[0]
	expect(t, "family", first.Family, "job")
	expect(t, "matrix", first.Matrix, []string{"T", "TOL", "N"})
	expect(t, "params", first.Params, []string{"T", "TOL", "N", "BLOCK"})
	expect(t, "an excluded pick", planOn(t, "cpu", job, "T=int", "N=7").Skip, "the matrix excludes it: N == 7 && sizeof(T) == 4")
}

func TestWrongSetIsBlamedOnTheFlag(t *testing.T) {
	file := loadText("params: {N: 4}\nbuffers: {y: {type: i32, count: N}}\nsteps: [{verify: {y: 0}}]", "N=four")
	expectError(t, file.Jobs[0].Err, `--set N=four: unknown name "four"`)
	expectError(t, UnknownSets(map[string]string{"n": "1"}, file.Jobs), `did you mean "N"?`)
	expect(t, "a known name", UnknownSets(map[string]string{"N": "1"}, file.Jobs), nil)
	expect(t, "an unreadable job", UnknownSets(map[string]string{"M": "1"}, loadText("steps: [").Jobs), nil)
}

func TestSkips(t *testing.T) {
	for _, c := range []struct{ head, arch, want string }{
		{"requires: {device: gpu}", "sm_90", ""},
		{"requires: {device: [CUDA, gfx11*]}", "gfx90a", "requires device cuda or gfx11*, and this is hip (gfx90a)"},
		{"requires: {memory: 64GiB}", "sm_90", ""},
		{"requires: {memory: 0.5 TiB}", "sm_90", "requires 512 GiB of memory, and the device has 64 GiB"},
		{"requires: {memory: 1 << 37}", "sm_90", "requires 128 GiB of memory, and the device has 64 GiB"},
		{"matrix: {W: [64], exclude: W != device.warp_size}", "gfx90a", ""},
		{"matrix: {W: [64], exclude: W != device.warp_size}", "sm_90", "the matrix excludes it: W != device.warp_size"},
		{"requires: {device: hip}\nparams: {B: {hip: 1}}\nmatrix: {W: [1], exclude: W > B}", "sm_90", "requires device hip, and this is cuda (sm_90)"},
	} {
		expect(t, c.head+" on "+c.arch, planOn(t, c.arch, c.head+checked).Skip, c.want)
	}
}

func TestJobForSomeDevices(t *testing.T) {
	const head = "requires: {device: gfx11*}\nparams: {N: {gfx1101: 4}}\nmodules: {m: {binary: $arch.hsaco}}\nbuffers: {y: {type: i32, count: N}}\n"
	inFolder(t, "gfx1101.hsaco")
	job := loadText(head + "steps: [{verify: {y: N}}]").Jobs[0]
	expect(t, "mistakes on every device", job.Err, nil)
	made, err := job.Plan(assumed(t, "gfx1101"))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "count", made.Arrays[0].Shape.Count(), 4)
	_, err = job.Plan(assumed(t, "gfx1100"))
	expectError(t, err, `the param "N" has no value for this device, hip (gfx1100)`)
	expectError(t, err, "cannot read gfx1100.hsaco")
	expectError(t, loadText(head + "steps: [{verify: {y: M}}]").Jobs[0].Err, `unknown name "M"`)
}

func TestModuleOfSkippedStepsIsNotBuilt(t *testing.T) {
	const job = `params: {GPU: {gpu: 1, cpu: 0}}
buffers: {y: {type: i32, count: 1, init: 0}}
modules: {m: {code: "__global__ void k() {}"}}
steps:
  - {if: GPU, launch: {kernel: k, grid: 1, block: 1}}
  - verify: {y: 0}
`
	expect(t, "modules on cpu", len(planOn(t, "cpu", job).Modules), 0)
	expect(t, "modules on sm_90", len(planOn(t, "sm_90", job).Modules), 1)
}

func TestMistakeOnOneDeviceIsLeftToPlan(t *testing.T) {
	job := loadText("buffers: {y: {type: i32, count: device.warp_size - 64}}\nsteps: [{verify: {y: 0}}]").Jobs[0]
	expect(t, "mistakes on every device", job.Err, nil)
	var planners sync.WaitGroup
	for arch, wrong := range map[string]bool{"cpu": true, "sm_90": true, "gfx90a": false} {
		planners.Go(func() {
			_, err := job.Plan(assumed(t, arch))
			expect(t, "refused on "+arch, err != nil, wrong)
		})
	}
	planners.Wait()
}

func TestSettings(t *testing.T) {
	const job = "seed: 0xFFFFFFFFFFFFFFFF\ntimeout: 1m 30s\nknown_failure: {gfx9*: costs $5, gpu: other}\nx-note: {a: , a: }" + checked
	made := planOn(t, "gfx90a", job)
	expect(t, "seed", made.Seed, 1<<64-1)
	expect(t, "timeout", made.Timeout.Seconds(), 90)
	expect(t, "known failure", made.KnownFailure, "costs $5")
	expect(t, "known failure on cpu", planOn(t, "cpu", job).KnownFailure, "")
}

func TestDocuments(t *testing.T) {
	file := loadText("x-y: &y {y: {type: i32, init: [0]}}\n---\nname: a\ntags: [smoke]\nbuffers: *y\nsteps: [{verify: {y: 0}}]\n" +
		"---\nname: b\nbuffers: *y\nsteps:\n  - verify:\n      y: i ? 0 : 1\n---\nname: c" + checked + "---\n")
	var valid []bool
	for _, job := range file.Jobs {
		valid = append(valid, job.Err == nil)
	}
	expect(t, "which jobs are valid", valid, []bool{true, false, true})
	expect(t, "tags", file.Jobs[0].Tags, []string{"smoke"})
	for text, want := range map[string]bool{"": true, "- a": true, "a: !Ref b\na: c": true, "a: [": false, "a: b: c": false, "modules: {}": false} {
		file := loadText(text)
		expect(t, "NotJobs of "+text, file.NotJobs, want)
		expect(t, "an error for "+text, file.Jobs[0].Err != nil, true)
	}
}
