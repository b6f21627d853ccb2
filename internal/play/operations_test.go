package play_test

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/play"
)

func TestCopiesTakeTheRuntimesCallForTheirRank(t *testing.T) {
	p := playPlan(t, planOf(t, `
buffers:
  a: {type: i32, shape: [2, 3, 4], init: i}
  b: {type: i32, shape: [2, 3, 4], init: 0}
  rows: {type: i32, shape: [6, 4], pitch: 32}
  spread: {type: i32, shape: [2, 3, 4], strides: [100, 30, 2]}
steps:
- {copy: {from: a, to: b, from_at: [1, 1, 1], extent: [1, 2, 3]}, verify: {b: {equals: "a[i + 17]", where: i < 7 && i != 3}}}
- {copy: {from: a, to: rows}, verify: {rows: i}}
- {memset: {to: rows, value: u16(2), at: [1, 0]}, verify: {rows: "row ? 0x20002 : i"}}
- {copy: {from: a, to: spread}, verify: {spread: i}}`), play.Options{}).want("passed", "passed", "passed", "passed")
	// The last has no one call: each element is a row, and a slice's rows are a box.
	expect(t, "2D and 3D copies, and 2D fills", []int{p.count("copy 2D"), p.count("copy 3D"), p.count("fill 2D")}, []int{1, 3, 1})
}

func TestAWriteBetweenRowsFails(t *testing.T) {
	playPlan(t, planOf(t, `
modules: {m: {code: unread}}
buffers: {rows: {type: i32, shape: [2, 3], pitch: 16, init: 0}}
steps:
- {launch: {kernel: set, grid: 1, block: 3, args: [rows, 1]}, verify: {rows: row == 0}}
- launch: {kernel: set, grid: 1, block: 4, args: [rows, 1]}`), play.Options{}).want("passed", "failed: gap")
}

func TestTogetherWaitsOnlyAtItsEnd(t *testing.T) {
	const operations = `
- together:
  - {name: first, stream: s, launch: {<<: *four, kernel: add, args: [a, 1]}}
  - {stream: t, after: [first], copy: {from: a, to: out}}
  - {stream: u, memset: {to: b, value: 0}}
  verify: {out: "a[i] + 1", b: 0}`
	log := playSteps(t, play.Options{}, operations).want("passed").device.Log()
	for n, entry := range log {
		if entry == "launch add" {
			expect(t, "what is queued", log[n:n+3], []string{"launch add", "copy 1D", "fill 1D"})
		}
	}
}

func TestAGraphIsMadeAgainOnlyForOtherArguments(t *testing.T) {
	for way, making := range map[string]string{"graph": "build", "capture": "capture", "clone": "clone"} {
		p := playSteps(t, play.Options{}, `
- for: n in [1, 1, 1, 5]
  steps: [{together: [{launch: {<<: *four, kernel: add, args: [a, n]}}], via: `+way+`}]
  verify: {a: i + 8}`).want("passed")
		expect(t, way+": graphs made, and launched", []int{p.count(making), p.count("graph")}, []int{2, 4})
	}
}

func TestBenchBesideOtherActions(t *testing.T) {
	p := playSteps(t, play.Options{Bench: true}, `
- name: thrice
  together: [{launch: &add {<<: *four, kernel: add, args: [a, 1]}}, {launch: *add}, {launch: *add}]
  bench: true
- launch: {<<: *add, bench: {against: thrice, min_speedup: 3, cache: warm}}
- {for: n in range(2), steps: [{launch: *add}], bench: {against: thrice, min_speedup: 1.6}}`).
		want("passed", "passed", `failed: it is 1.5 times as fast as "thrice", and min_speedup is 1.6`)
	expect(t, "the speed-up", p.steps[1].Benches[0].Speedup, 3)
}

func TestBestIsTheKernelsUnlessTheJobHasThatName(t *testing.T) {
	const job = `
modules: {m: {code: unread}}
buffers: {a: {type: i32, count: 4, init: 0}}
steps: [{launch: {kernel: set, grid: 1, block: best, args: [a, 1]}, verify: {a: i < 2}}]`
	playPlan(t, planOf(t, job), play.Options{}).want("passed")
	playPlan(t, planOf(t, "params: {best: 3}"+strings.Replace(job, "i < 2", "i < 3", 1)), play.Options{}).want("passed")
}

func TestAnEmptyRegionExcusesNothingElseFromProof(t *testing.T) {
	playSteps(t, play.Options{Prove: true}, `
- {copy: {from: a, to: b, extent: 0}, verify: {a: i}}
- {together: [{copy: {from: a, to: b, extent: 0}}, {memset: {to: b, value: 0}}], verify: {a: i}}`).
		want("passed", "failed: would pass if the runtime did nothing")
}
