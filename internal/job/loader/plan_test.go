package loader

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gpujob/gpujob/internal/action"
	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

func TestArrays(t *testing.T) {
	inFolder(t)
	if err := arrayfile.Save("data/x.NPY", contents.Held(dtype.I16.Type(), dtype.Shape{2, 3}, make([]byte, 12))); err != nil {
		t.Fatal(err)
	}
	made := planOn(t, "cpu", `
x-small: &small {type: F32, count: 1e1}
types:
  Body: {tail: link, mass: f64, trail: {type: i16, count: 3}}
  link: {to: ptr, on: bool}
buffers:
  doubled: {type: int, count: len(read), init: "2 * read[i] + table[0]"}
  read: {file: data/x.NPY}
  nested: {type: u8, init: [[1, 2, 3], [4, 5, 6]]}
  no: {<<: *small, count: sizeof(body)}
  bodies: {type: BODY, init: [{tail: {to: no + 1}, trail: [1, 2, i]}, {tail: {to: null}}]}
  none: {type: float4, shape: [0, 3]}
modules:
  m:
    code: int x;
    globals: {table: {type: i32, symbol: "ns::table"}}
steps:
  - verify: {read: {file: data/x.NPY}, nested: {file: later.npy, golden: true}}
`)
	var arrays []string
	for _, a := range made.Arrays {
		arrays = append(arrays, strings.TrimSpace(fmt.Sprintln(a.Name, a.Type.Name, a.Shape, a.Init != nil, a.Module, a.Symbol)))
	}
	expect(t, "arrays", arrays, []string{
		"read i16 [2, 3] true", "table i32 [1] false m ns::table", "doubled i32 [6] true", "nested u8 [2, 3] true",
		"no f32 [32] false", "bodies Body [2] true", "none float4 [0, 3] false",
	})
	expect(t, "flattened items", len(made.Array("nested").Init.List), 6)
	link := made.Array("bodies").Init.List[0].Fields[0].Values.Fields[0].Values.Pointer
	expect(t, "a pointer field", link.Array+" "+show(link.Offset), "no 1")
	expect(t, "the golden file", *made.Steps[0].Verify[1].Equals.File, plan.File{Path: "later.npy", Golden: true})
}

func TestModules(t *testing.T) {
	inFolder(t, "jobs/a.hip", "jobs/b.hip", "jobs/k.ll", "jobs/other.hip")
	writeFile(t, "jobs/job.yaml", `
params: {FUSE: false}
modules:
  m:
    source: [a.hip, b.hip]
    code: |

        int indented;
    defines: {A: 1, EMPTY: ""}
    include: ../include
    options: {sm_*: [-lineinfo], gpu: [-O1]}
    fma: $FUSE
    variants:
      - {device: gfx11*, source: other.hip, extract: false, compiler: offline}
      - {device: hip, ir: k.ll}
  optional:
    variants: [{device: cuda, code: int x;}]
steps:
  - launch: {module: m, kernel: k, grid: 1, block: 1, bench: true}
  - launch: {module: m, kernel: k, grid: 1, block: 1, via: extra}
  - if: device.warp_size == 64
    launch: {module: m, kernel: wide, grid: 1, block: 1}
`)
	job := Load("jobs/job.yaml", Options{}).Jobs[0]
	for arch, want := range map[string]string{
		"cpu":     "1 source  [jobs/a.hip jobs/b.hip] true [] false false [k]",
		"sm_90":   "2 source  [jobs/a.hip jobs/b.hip] true [-lineinfo] false false [k]",
		"gfx1100": "1 source gfx11* [jobs/other.hip] true [-O1] true true [k]",
		"gfx90a":  "1 ir hip [jobs/k.ll] false [-O1] false false [k wide]",
	} {
		made, err := job.Plan(assumed(t, arch))
		if err != nil {
			t.Fatal(err)
		}
		m := made.Modules[0]
		got := fmt.Sprintln(len(made.Modules), m.Kind, m.Variant, texts(m.Files), m.Code != nil, m.Options, m.Whole, m.Offline, texts(m.Kernels))
		expect(t, arch, strings.TrimSpace(got), want)
		expect(t, "defines", m.Defines, []plan.Define{{Name: "A", Value: "1"}, {Name: "EMPTY"}})
		expect(t, "include", m.Include, []string{"include"})
		expect(t, "fma", m.NoFMA, true)
		expect(t, "vias", m.Vias, []device.Via{device.ViaParams, device.ViaExtra})
		if m.Code != nil {
			expect(t, "the code's place", m.Code.Pos, diag.Pos{File: "jobs/job.yaml", Line: 7, Column: 9})
		}
	}
}

func showArgument(arg *plan.Argument) string {
	switch {
	case arg.Pointer != nil:
		return strings.TrimSpace(fmt.Sprintf("&%s %v %s", arg.Pointer.Array, arg.Pointer.Untyped, show(arg.Pointer.Offset)))
	case arg.Scalar != nil:
		return fmt.Sprint(arg.Cast, " ", show(arg.Scalar))
	}
	members := make([]string, len(arg.Members))
	for n, member := range arg.Members {
		members[n] = showArgument(member)
	}
	return fmt.Sprint(arg.IsList, members)
}

func TestArguments(t *testing.T) {
	for written, want := range map[string]string{
		"A":                           "&A false",
		"one":                         "&one false",
		"null":                        "& false",
		"A + 2 - N":                   "&A false (2 - 3)",
		"N + A":                       "&A false 3",
		"A + one":                     "&A false one",
		"ptr(A + 1)":                  "&A true 1",
		"tail":                        "&A false 3",
		`"one[0]"`:                    "none one[0]",
		"2 * one":                     "none (2 * one)",
		"size_t(N)":                   "u64 size_t(3)",
		"TYPED":                       "f32 f32(0.5)",
		"{}":                          "false []",
		"{p: A, v: [i8(1)], s: {}}":   "false [&A false true [i8 i8(1)] false []]",
		"{z: i8(1), x-a: 0, a: null}": "false [i8 i8(1) & false]",
	} {
		made := planOn(t, "cpu", `
params: {N: 3, TYPED: f32(0.5)}
buffers: {A: {type: f32, count: 8}, one: {type: i32, init: [1]}}
modules: {m: {code: int x;}}
steps:
  - let: {tail: A + N}
    launch: {kernel: k, grid: 1, block: 1, bench: true, args: [`+written+"]}")
		expect(t, written, showArgument(made.Steps[0].Action.(*action.Launch).Args[0]), want)
	}
}

func TestSteps(t *testing.T) {
	inFolder(t, "lib.so")
	made := planOn(t, "cpu", `
buffers: {a: {type: f32, count: 4, init: i}, b: {type: f32, count: 4}}
modules: {m: {code: int x;}, lib: {library: lib.so}}
steps:
  - write: {a: 1, b: 2}
  - timeout: 500ms
    launch:
      module: m
      kernel: k
      threads: [4, 2]
      block: 2
      at_most: {registers: 8 * 4}
      bench: {bytes: 1KiB, flops: 2 * 4, max_time: 5us, min_bandwidth: 900GB/s, min_flops: 1.5 TFLOP/s}
  - call: {module: lib, function: f}
  - call: {module: lib, function: g, returns: void}
  - exec: {command: [ref], in: a, out: [b]}
  - unload: lib
  - save: {a: ./sub/../a.BIN}
  - for: k in range(1, 4)
    let: {gap: base << k, term: "a[j]"}
    until: b[0] > 1
    bench: true
    steps:
      - let: {base: 2}
        swap: [a, b]
        verify:
          - a: gap
          - b: {equals: sum(term for j in range(4)), rtol: 1e-3, where: i < k, unordered: true}
  - verify: {a: [1, 2, 3, 4], b: 0}
  - if: 1 > 2
    write: {a: "a[9] + 1 / 0"}
`)
	var names []string
	for _, step := range made.Steps {
		names = append(names, step.Name)
	}
	expect(t, "names", names, []string{
		"write a, b", "launch k", "call f", "call g", "exec ref", "unload lib", "save a", "for k in range(1, 4)", "verify a, b", "write a",
	})
	launch, bench := made.Steps[1].Action.(*action.Launch), made.Steps[1].Bench
	expect(t, "launch", fmt.Sprint(made.Steps[1].Timeout, launch.InThreads, len(launch.Grid), launch.AtMost[0].Most), "500ms true 2 32")
	expect(t, "amounts", show(bench.Bytes)+" "+show(bench.Flops), "1024 (2 * 4)")
	expect(t, "limits", []float64{float64(bench.MaxTime / time.Microsecond), bench.MinBandwidth, bench.MinFlops}, []float64{5, 9e11, 1.5e12})
	expect(t, "returns", []string{show(made.Steps[2].Action.(*action.Call).Returns), show(made.Steps[3].Action.(*action.Call).Returns)}, []string{"0", ""})
	expect(t, "exec", append(texts(made.Steps[4].Action.(*action.Exec).In), texts(made.Steps[4].Action.(*action.Exec).Out)...), []string{"a", "b"})
	expect(t, "save", made.Steps[6].Action.(*action.Save).Paths[0].Text, "a.BIN")
	loop := made.Steps[7].For
	expect(t, "loop", fmt.Sprint(loop.Variable, len(loop.Bounds), made.Steps[7].Bench != nil, " ", show(loop.Until)), "k2 true (b[0] > 1)")
	rules := loop.Steps[0].Verify
	expect(t, "let", show(rules[0].Equals.Formula)+" "+show(rules[1].Equals.Formula), "(2 << k) sum(j(a[j], 4))")
	expect(t, "rule", fmt.Sprintln(show(rules[1].Rtol), show(rules[1].Where), rules[1].Unordered), "0.001 (i < k) true\n")
	expect(t, "the action of a step that never runs", made.Steps[9].Action, nil)
}

// A matrix's smallest size often leaves a loop with no pass, and its steps with numbers that make no sense.
func TestALoopWithNoPassIsNotHeldToItsValues(t *testing.T) {
	for bounds, empty := range map[string]bool{
		"0": true, "-1": true, "2, 2": true, "3, 1, 2": true, "1, 3, -1": true, "1, 1, -1": true,
		"1": false, "1, 2": false, "1, 3, 2": false, "3, 1, -1": false,
	} {
		err := loadText(`params: {N: 1}
buffers: {y: {type: i32, count: 1, init: 0}}
modules: {m: {code: int x;}}
steps:
  - for: k in range(` + bounds + `)
    steps: [{launch: {kernel: k, grid: 1, block: N / 2}}]
    verify: {y: 0}
`).Jobs[0].Err
		expect(t, "range("+bounds+") accepted", err == nil, empty)
	}
}

// TestOutputsAndShapes follows what may have been written, and the shapes, through pointers, swaps and loops.
func TestOutputsAndShapes(t *testing.T) {
	const head = `
types: {node: {next: ptr}}
buffers:
  out: {type: i32, count: 4}
  in: {type: i32, count: 4, init: i}
  square: {type: i32, shape: [3, 3], init: 0}
  table: {type: ptr, init: [nodes]}
  nodes: {type: node, count: 1, init: {next: out}}
  spare: {type: ptr, init: [null]}
modules: {m: {code: int x;, globals: {held: {type: ptr}}}}
x-run: &run {kernel: k, grid: 1, block: 1}
x-read: &read {verify: {in: "out[0]"}}
steps: `
	const unwritten = "before any step could have written it"
	for steps, want := range map[string]string{
		"{launch: *run}, *read":                                                                 unwritten,
		"{launch: {<<: *run, args: [out + 1]}}, *read":                                          "",
		"{launch: {<<: *run, args: [{p: [out]}]}}, *read":                                       "",
		"{launch: {<<: *run, args: [table]}}, *read":                                            "",
		"{launch: {<<: *run, args: [spare]}}, {write: {spare: [out]}}, *read":                   unwritten,
		"{launch: {<<: *run, args: [spare]}}, {write: {spare: [out]}}, {launch: *run}, *read":   "",
		"{write: {held: [out]}}, {launch: *run}, *read":                                         "",
		`{launch: {<<: *run, args: [out, "out[0]"]}}, *read`:                                    unwritten,
		"{exec: {command: [ref], out: [out]}}, *read":                                           "",
		"{verify: {in: len(out)}}":                                                              "",
		"{swap: [in, out]}, *read":                                                              "",
		`{swap: [in, out]}, {verify: {out: "in[0]"}}`:                                           unwritten,
		`{if: "in[0]", swap: [in, out]}, *read, {verify: {out: "in[0]"}}`:                       "",
		"{for: k in range(2), steps: [*read, {write: {out: 1}}]}":                               unwritten,
		"{for: k in range(2), steps: [{<<: *read, if: k}, {write: {out: 1}}]}":                  "",
		"{for: k in range(2), steps: [{<<: *read, if: k}]}, {write: {out: 1}}":                  unwritten,
		`{for: k in range(2), steps: [{verify: {in: "k && out[0]"}}, {write: {out: 1}}]}`:       "",
		`{for: k in range(2), steps: [{swap: [in, out]}]}, *read, {verify: {out: "in[0]"}}`:     "",
		`{for: k in range(2), steps: [{write: {out: 1}}], verify: {in: "out[0]"}}`:              unwritten,
		`{verify: {square: "in[2][2]"}}`:                                                        "axis",
		`{swap: [in, square]}, {verify: {square: "in[2][2]"}}`:                                  "",
		"{swap: [in, square]}, {verify: {in: [0, 1, 2, 3]}}":                                    "9 elements",
		"{swap: [in, square], verify: {square: [0, 1, 2, 3]}}":                                  "",
		"{for: k in range(3), steps: [{swap: [in, square]}]}, {verify: {square: [0, 1, 2, 3]}}": "",
		"{for: k in range(3), steps: [{swap: [in, square]}]}, {verify: {square: [0, 1, 2]}}":    "3 values",
	} {
		t.Run(steps, func(t *testing.T) {
			err := loadText(head + "[" + steps + "]").Jobs[0].Err
			if want == "" {
				expect(t, "mistakes", err, nil)
			} else {
				expectError(t, err, want)
			}
		})
	}
}
