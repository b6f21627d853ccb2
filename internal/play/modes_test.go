package play_test

import (
	"os"
	"slices"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/recorder"
	"github.com/gpujob/gpujob/internal/play"
)

const longLoop = `
- for: n in range(500)
  steps: [{launch: {<<: *four, kernel: add, args: [a, n]}}]
  verify: {a: i + 499 * 250}`

func TestALoopQueuesItsLaunchesInBatches(t *testing.T) {
	p := playSteps(t, play.Options{}, longLoop).want("passed")
	expect(t, "launches", p.count("launch add"), 500)
	if waits := p.count("wait"); waits > 250 {
		t.Errorf("it waited %d times", waits)
	}
	expect(t, "waits, one launch at a time", playSteps(t, play.Options{Stepwise: true}, longLoop).want("passed").count("wait"), 500)
}

func TestAFaultInABatchSaysThatItsPassIsUncertain(t *testing.T) {
	const job = `
- for: n in range(500)
  steps: [{launch: {<<: *four, kernel: trap_if, args: [a, n == 300]}}]
  verify: {a: i}`
	batched := playSteps(t, play.Options{}, job).want("failed: trapped")
	expect(t, "the end", batched.End, play.End{NeedsRestart: true, PassUncertain: true})
	exact := playSteps(t, play.Options{Stepwise: true}, job).want("failed: n = 300")
	expect(t, "the end, one launch at a time", exact.End, play.End{NeedsRestart: true})
}

func TestNothingIsUnloadedUnderAQueuedLaunch(t *testing.T) {
	log := playSteps(t, play.Options{}, `
- for: n in range(40)
  steps: [{launch: {<<: *four, kernel: add, args: [a, 1]}}, {if: n % 8 == 7, unload: m}]
  verify: {a: i + 40}`).want("passed").device.Log()
	for n, entry := range log {
		if entry == "unload" && log[n-1] != "wait" {
			t.Fatalf("the log is %q", log)
		}
	}
}

func TestProve(t *testing.T) {
	const vain = "failed: would pass if the kernel did nothing"
	out := t.TempDir()
	p := playSteps(t, play.Options{Prove: true, Out: out}, `
- {launch: {<<: *four, kernel: add, args: [a, 1]}, verify: {a: i + 1}}
- {launch: {<<: *four, kernel: set, args: [b, 100]}, verify: {b: 100}}
- for: n in range(3)
  steps: [{launch: {<<: *four, kernel: add, args: [a, n]}, verify: {a: "a[i] + n"}}]
- for: n in range(3)
  steps: [{write: {b: "b[i] + 1"}}, {launch: {<<: *four, kernel: add, args: [b, 10]}}, {swap: [a, b]}]
  verify: {a: 122, b: i + 15}
- for: n in range(3)
  steps: [{write: {b: n}}, {launch: {<<: *four, kernel: nothing, args: [b, 0]}}, {if: "a[0] < 0", save: {b: b.npy}}]
  verify: {b: 2}`).want("passed", vain, "passed", "passed", vain)
	expect(t, "launches", p.count("launch add"), 7)
}

func TestProveLeavesOutSaves(t *testing.T) {
	out := t.TempDir()
	playSteps(t, play.Options{Prove: true, Out: out}, `
- for: n in range(1)
  steps: [{launch: {<<: *four, kernel: set, args: [b, 1]}}, {if: "b[0] != 1", save: {b: b.npy}}]
  verify: {b: 1}`).want("passed")
	if saved, _ := os.ReadDir(out); len(saved) > 0 {
		t.Error("the run without the kernel saved a file")
	}
}

func TestBenchTimesLaunchesAloneAndLeavesOneRunsResult(t *testing.T) {
	p := playSteps(t, play.Options{Bench: true}, `
- {launch: {<<: *four, kernel: add, args: [a, 1], bench: {max_time: 1ms}}, verify: {a: i + 1}}
- for: n in range(3)
  bench: {max_time: 2ms}
  steps: [{write: {b: "b[i] * 2"}}, {launch: {<<: *four, kernel: add, args: [b, n]}}]
- verify: {a: i + 1, b: 804}
- launch: {kernel: add, grid: 0, block: 1, args: [a, 1], bench: true}`).want("passed", "failed: max_time", "passed", "passed")
	expect(t, "a launch's time", p.steps[0].Benches[0].MedianSeconds, recorder.LaunchTime.Seconds())
	expect(t, "a loop's time", p.steps[1].Benches[0].MedianSeconds, (3 * recorder.LaunchTime).Seconds())
	expect(t, "allocations left", p.device.Allocations(), 0)
}

func TestAWrongKernelIsNotTimed(t *testing.T) {
	p := playSteps(t, play.Options{Bench: true}, `
- {launch: {<<: *four, kernel: add, args: [a, 1], bench: true}, verify: {a: 0}}
- launch: {<<: *four, kernel: add, args: [a, 1], bench: true}`).want("failed", "passed")
	expect(t, "timings", slices.Concat(p.steps[0].Benches, p.steps[1].Benches), nil)
	expect(t, "launches", p.count("launch add"), 2)
}

func TestATimedLoopCannotUnload(t *testing.T) {
	playSteps(t, play.Options{Bench: true}, "- {for: n in range(2), bench: true, steps: [{unload: m}]}").want("error: cannot unload")
}

func TestAJobCanUseTwoDevices(t *testing.T) {
	job := planOf(t, header+`
- for: n in range(50)
  steps: [{launch: {<<: *four, kernel: add, args: [a, 1]}}, {launch: {<<: *four, kernel: add, args: [b, 2]}}]
  verify: {a: i + 50, b: 200}`)
	job.Peers, job.Array("b").Device, job.Steps[0].For.Steps[1].Device = 1, 1, 1
	if alone := playPlan(t, job, play.Options{}); len(alone.Problems) != 1 || len(alone.steps) > 0 {
		t.Errorf("on one device it gave %v and %v", alone.Problems, alone.steps)
	}
	devices := []*recorder.Device{recorder.New(0), recorder.New(1)}
	p := played{t: t}
	play.New([]device.Device{devices[0], devices[1]}, recorder.Build, make(play.Board, play.BoardSize)).Play(job, play.Options{Prove: true}, p.hear)
	p.want("passed")
	for _, p.device = range devices {
		expect(t, "loads, launches and allocations left", []int{p.count("load"), p.count("launch add"), p.device.Allocations()}, []int{1, 50, 0})
	}
}
