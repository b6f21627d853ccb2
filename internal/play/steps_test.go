package play_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device/recorder"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		steps string
		want  []string
	}{
		"a name means the contents before the action": {`
- {launch: {<<: *four, kernel: add, args: [a, 5]}, verify: {a: "a[i] + 5"}}
- {launch: {<<: *four, kernel: add, args: [a, 5]}, verify: {a: i + 10}}`, []string{"passed", "passed"}},
		"a wrong answer does not end the job": {`
- {launch: {<<: *four, kernel: add, args: [a, 5]}, verify: {a: i + 6}}
- verify: {b: 100}`, []string{"failed: 4 of 4", "passed"}},
		"an output that was left alone": {`
- {launch: {<<: *four, kernel: nothing, args: [out, 0]}, verify: {out: 0}}`, []string{"failed: never written"}},
		"what a launch changed is read again": {`
- launch: {<<: *four, kernel: set, args: [a, 9]}
- {write: {b: "a[i]"}, verify: {b: 9}}`, []string{"passed", "passed"}},
		"the writes of one step are simultaneous": {`
- {write: {a: "b[i]", b: "a[i]"}, verify: {a: 100, b: i}}`, []string{"passed"}},
		"an overrun fails one step": {`
- launch: {kernel: set, grid: 1, block: 6, args: [a, 0]}
- {launch: {<<: *four, kernel: set, args: [a, 1]}, verify: {a: 1}}`, []string{"failed: a[4] to a[5]", "passed"}},
		"a fault ends the job": {`
- launch: {<<: *four, kernel: trap_if, args: [a, 1]}
- verify: {b: 100}`, []string{"failed: trapped"}},
		"a condition reads the device": {`
- launch: {<<: *four, kernel: set, args: [a, 0]}
- {if: "a[3] > 0", verify: {a: 1}}
- {if: "a[3] == 0", verify: {a: 0}}`, []string{"passed", "skipped: is false", "passed"}},
		"an empty grid launches nothing": {`
- {launch: {kernel: trap_if, grid: 0, block: 4, args: [a, 1]}, verify: {a: i}}`, []string{"passed"}},
		"a swap exchanges memory": {`
- {swap: [a, b], verify: {a: "b[i]", b: "a[i]"}}
- {launch: {<<: *four, kernel: add, args: [a, 1]}, verify: {a: 101, b: i}}`, []string{"passed", "passed"}},
		"a module begins afresh after unload": {`
- {launch: {kernel: add, grid: 1, block: 1, args: [g, 1]}, verify: {g: 8}}
- {unload: m, verify: {g: "g[0] - 1"}}`, []string{"passed", "passed"}},
		"at_most": {`
- launch: {<<: *four, kernel: nothing, args: [a, 0], at_most: {registers: 16, local_bytes: 0}}
- launch: {<<: *four, kernel: nothing, args: [a, 0], at_most: {registers: 15}}`, []string{"passed", "failed: registers 16"}},
		"a slow launch": {`
- {launch: {<<: *four, kernel: sleep, args: [a, 2]}, timeout: 1ms, verify: {a: i}}`, []string{"failed: timed out"}},
		"mistakes are reported before anything runs": {`
- {launch: {<<: *four, kernel: trap_if, args: [a, 1]}, verify: {a: i}}
- launch: {<<: *four, kernel: add, args: [a]}
- launch: {kernel: add, grid: 1, block: 2048, args: [a, 1]}`, []string{"skipped", "error: takes 2 arguments", "error: 2048 threads"}},
		"exec": {`
- {exec: {command: [cp, $dir/a.npy, $dir/out.npy], in: [a], out: [out]}, verify: {out: i}}
- exec: {command: ["true"], out: [b]}`, []string{"passed", "error: did not write"}},
		"a loop sees its variable": {`
- for: n in range(1, 10, 3)
  steps: [{launch: {<<: *four, kernel: add, args: [a, n]}}]
  verify: {a: i + 1 + 4 + 7}`, []string{"passed"}},
		"a launch follows its array through swaps": {`
- for: n in range(5)
  steps: [{launch: {<<: *four, kernel: add, args: [a, 1]}}, {swap: [a, b]}]
  verify: {a: 102, b: i + 3}`, []string{"passed"}},
		"a launch follows its global through unloads": {`
- for: n in range(3)
  steps: [{launch: {kernel: add, grid: 1, block: 1, args: [g, 1]}, verify: {g: 8}}, {unload: m}]`, []string{"passed"}},
		"a failure names its pass": {`
- for: n in range(3)
  steps:
  - for: k in range(3)
    steps: [{launch: {<<: *four, kernel: set, args: [a, n * k]}, verify: {a: {holds: "actual[i] < 2"}}}]`, []string{"failed: n = 1, k = 2"}},
		"until": {`
- {for: n in range(9), until: "a[0] == 3", steps: [{launch: {<<: *four, kernel: add, args: [a, 1]}}], verify: {a: i + 3}}
- {for: n in range(2), until: "a[0] == 0", steps: [{write: {b: n}}]}
- {for: n in range(2), until: "out[0] != 0", steps: [{launch: {<<: *four, kernel: nothing, args: [out, 0]}}]}`,
			[]string{"passed", "failed: still false after 2 passes", "failed: out was never written"}},
	} {
		t.Run(name, func(t *testing.T) { playSteps(t, play.Options{}, c.steps).want(c.want...) })
	}
}

func TestALaunchIsDescribedAndItsMemoryFreed(t *testing.T) {
	p := playSteps(t, play.Options{}, "- {launch: {kernel: add, threads: 3, block: 3, args: [a + 1, 2 * 3]}, verify: {b: 100}}").want("passed")
	expect(t, "the launch", p.steps[0].Launch, &result.Launch{
		Kernel: "add", Module: "m", Grid: [3]int64{1, 1, 1}, Block: [3]int64{3, 1, 1}, Via: "params", EntryPoint: "recorder's params",
		Args: []string{"a + 1", "i32(6)"}, Registers: new(int64(recorder.Registers)), SharedBytes: new(int64(0)),
	})
	expect(t, "the end", p.End, play.End{Checked: true})
	expect(t, "the log", p.device.Log(), []string{"load", "launch add", "wait", "unload"})
	expect(t, "allocations left", p.device.Allocations(), 0)
}

func TestLargeArraysAreStreamed(t *testing.T) {
	playPlan(t, planOf(t, `
modules: {m: {code: unread}}
buffers: {x: {type: i32, count: 300001, init: "randint(0, 99)"}, y: {type: i32, count: 300001}}
steps:
- {launch: {kernel: set, grid: 1, block: 1, args: [y + 300000, 0]}, verify: {y: 0}}
- {write: {y: "x[i]", x: "x[300000 - i]"}, verify: {y: "x[i]", x: "x[300000 - i]"}}
- {launch: {kernel: add, grid: 1, block: 1, args: [x + 299999, 1]}, verify: {x: "x[i] + (i == 299999)"}}`), play.Options{}).
		want("failed: 300000 never written", "passed", "passed")
}

func TestChecksFollowShapesThroughSwaps(t *testing.T) {
	playPlan(t, planOf(t, `
buffers: {a: {type: i32, init: [1, 2]}, b: {type: i32, init: [3, 4, 5]}}
steps:
- {swap: [a, b], verify: {a: [3, 4, 5]}}
- {for: n in range(3), steps: [{swap: [a, b]}, {write: {a: len(a)}}], verify: {a: [2, 2], b: [3, 3, 3]}}`), play.Options{}).
		want("passed", "passed")
}

func TestCalls(t *testing.T) {
	p := playPlan(t, planOf(t, `
modules: {l: {library: `+testenv.Write(t, t.TempDir(), "l.so", "")+`}}
buffers: {a: {type: i32, count: 1, init: 1}}
steps:
- {call: {function: add, args: [a, i32(2)], returns: 3}, verify: {a: 3}}
- call: {function: add, args: [a, i32(2)]}
- unload: l
- {call: {function: add, args: [a, i32(2)], returns: void}, verify: {a: "a[0] + 2"}}
- call: {function: missing}`), play.Options{}).
		want("passed", "failed: add returned 5, and must return 0", "passed", "passed", "error: has no function")
	expect(t, "times opened", p.count("open"), 2)
	expect(t, "the process is used up", p.NeedsRestart, true)
}

func TestSaveDumpAndGoldenFiles(t *testing.T) {
	folder := t.TempDir()
	job := func(value string) string {
		return "- {launch: {<<: *four, kernel: set, args: [out, " + value + "]}, verify: {out: {file: " + folder + "/g.npy, golden: true}}}\n"
	}
	playSteps(t, play.Options{}, job("1")).want("error: does not exist")
	p := playSteps(t, play.Options{Update: true}, job("1")+"- verify: {a: 0}").want("passed", "failed")
	expect(t, "updated by a job that failed", p.Updated, nil)
	p = playSteps(t, play.Options{Update: true, Out: folder}, job("1")+"- save: {out: saved.npy}").want("passed", "passed")
	expect(t, "updated", p.Updated, []string{filepath.Join(folder, "g.npy")})
	playSteps(t, play.Options{}, job("1")).want("passed")
	playSteps(t, play.Options{Dump: folder}, job("2")).want("failed")
	read := func(name string) []byte {
		bytes, err := os.ReadFile(filepath.Join(folder, name))
		testenv.Must(t, err)
		return bytes
	}
	expect(t, "the saved array", read("saved.npy"), read("g.npy"))
	expect(t, "the dumped expectation", read("step1/out.expected.npy"), read("g.npy"))
}

func TestCheckNeedsNoDevice(t *testing.T) {
	_, err := play.Check(planOf(t, `
modules: {m: {code: unread, globals: {fixed: {type: i32}, wide: {type: i64}}}}
buffers: {a: {type: i32, count: 4, init: i}}
steps:
- write: {fixed: 1}
- for: n in range(2)
  steps: [{launch: {kernel: add, grid: n, block: 1, args: [a + 5, n], at_most: {registers: 1}}}]
- {if: "a[0] > 0", launch: {kernel: add, grid: 1, block: 4096, args: [a, 1]}}`), recorder.New(0).Info(), recorder.Build)
	for part, wanted := range map[string]bool{
		"fixed is const": true, "wide has 8 bytes here": true, "offset 5 lies outside": true, "at_most allows 1": true, "4096": false,
	} {
		if err == nil || strings.Contains(err.Error(), part) != wanted {
			t.Errorf("%q should be there: %v; got %v", part, wanted, err)
		}
	}
}

func TestDuringEndsALoopAfterAWholePass(t *testing.T) {
	const loop = "- {for: k in range(%s), during: %s, steps: [{write: {a: k}}, {verify: {a: k}}]}\n"
	p := playSteps(t, play.Options{}, fmt.Sprintf(loop, "1 << 40", "1ns")+fmt.Sprintf(loop, "1 << 40", "20ms")+fmt.Sprintf(loop, "3", "1h")+
		"- {for: k in range(1 << 40), during: 1ms, until: k < 0, steps: [{write: {a: k}}]}").want("passed", "passed", "passed", "failed: still false")
	expect(t, "the passes", []int64{p.steps[0].Passes, p.steps[2].Passes}, []int64{1, 3})
	if p.steps[1].Seconds < 0.02 {
		t.Errorf("a loop of 20 ms ended after %g s", p.steps[1].Seconds)
	}
}
