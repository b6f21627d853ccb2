package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/telemetry/telemetrytest"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

const everyLimit = "health: {max_temperature: 90, max_corrected_errors: 2, throttled: false, full_link: true}"

// watchedJob runs a script half-way, which plants a fault.
const watchedJob = `
params: {N: 64, SURE: 1, BENCH: 1s}
buffers:
  a: {type: i32, count: 64, init: i}
  c: {type: i32, count: 64}
modules:
  m:
    code: |
      extern "C" __global__ void add(const int* a, const int* b, int* c, int n) {
        if (threadIdx.x < n) c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
      }
      extern "C" __global__ void demand(int sure) {
        if (sure <= 0) __builtin_trap();
      }
steps:
  - exec: {command: [sh, plant.sh]}
  - launch: {kernel: demand, grid: 1, block: 1, args: [SURE]}
  - name: sum
    launch: {kernel: add, grid: 1, block: 64, args: [a, a, c, N], bench: {max_time: $BENCH}}
    verify: {c: 2 * i}
`

// watched plays watchedJob on the second GPU. Its script runs in that GPU's folder of sysfs.
func watched(t *testing.T, toolkit string, gpu *telemetrytest.AMD, health, script string, args ...string) (*result.Job, string) {
	t.Helper()
	folder := t.TempDir()
	testenv.Write(t, folder, "plant.sh", fmt.Sprintf("set -e; cd '%s'\n%s\n", gpu.Path("."), script))
	var text strings.Builder
	status, report := runForReport(t, &text, append(args, testenv.Write(t, folder, "job.yaml", health+watchedJob), "--device", "hip:1", "--toolkit", toolkit)...)
	if status != report.Jobs[0].ExitStatus {
		t.Errorf("the exit status is %d, and the job's is %d", status, report.Jobs[0].ExitStatus)
	}
	return &report.Jobs[0], text.String()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("this lacks %q:\n%s", part, text)
		}
	}
}

func TestHealth(t *testing.T) {
	toolkit := compilingToolkit(t)
	hiptest.ShowAllDevices(t)
	const trusted = "health: {wrong_result: machine}"
	type codes = []result.Code
	for name, c := range map[string]struct {
		health, script, command string
		before                  func(*telemetrytest.AMD)
		status                  int
		codes                   codes
		says                    []string
	}{
		"sound": {health: everyLimit, before: func(g *telemetrytest.AMD) { g.Throttle(telemetrytest.PowerCap) }, script: `printf 'ue: 0\nce: 2\n' > ras/umc_err_count`,
			says: []string{"hip:1: 55 °C; 300 W; 1700 MHz; memory 48 °C; memory 1600 MHz; 100% busy; clocks held by power_cap; PCIe 4 x16; memory errors: 2 corrected, 0 uncorrected\n"}},
		"hot": {health: everyLimit, script: "echo 97000 > hwmon/hwmon3/temp2_input",
			status: 3, codes: codes{result.CodeTooHot}, says: []string{"job.yaml:1:10: hip:1 reached 97 °C, and max_temperature is 90"}},
		"corrected errors": {health: everyLimit, script: `printf 'ue: 0\nce: 3\n' > ras/umc_err_count`,
			status: 3, codes: codes{result.CodeCorrectedErrors}, says: []string{"hip:1 had 3 corrected memory errors, and max_corrected_errors is 2"}},
		"an uncorrected error outranks a failed check": {health: "health: {}", script: `printf 'ue: 1\nce: 0\n' > ras/umc_err_count`, command: "run --set N=63",
			status: 3, codes: codes{result.CodeUncorrectedErrors}, says: []string{"hip:1 had 1 uncorrected memory error", "never written"}},
		"an uncorrected error in a benchmark": {script: `printf 'ue: 1\nce: 0\n' > ras/umc_err_count`, command: "bench",
			status: 3, codes: codes{result.CodeUncorrectedErrors}},
		"an uncorrected error that ends the worker": {health: everyLimit, script: `printf 'ue: 2\nce: 0\n' > ras/umc_err_count; kill -9 $PPID`,
			status: 3, codes: codes{result.CodeUncorrectedErrors}, says: []string{"hip:1 had 2 uncorrected memory errors", "SIGKILL", "55 °C"}},
		"throttled": {health: everyLimit, before: func(g *telemetrytest.AMD) { g.Throttle(telemetrytest.PowerCap | telemetrytest.HotMemory) },
			status: 3, codes: codes{result.CodeThrottled}, says: []string{"hip:1 was throttled (thermal)"}},
		"narrow link": {health: everyLimit, before: func(g *telemetrytest.AMD) { g.SetLink(8, "16.0") },
			status: 3, codes: codes{result.CodeDegradedLink}, says: []string{"PCIe 4 x8 under load, and can have PCIe 4 x16"}},
		"lost with its worker": {health: everyLimit, script: `mv "$PWD" ../gone; kill -9 $PPID`,
			status: 3, codes: codes{result.CodeDeviceLost}, says: []string{"hip:1 was lost during the job", "max_temperature is not checked on hip:1"}},
		"telemetry that vanishes": {health: everyLimit, script: "rm -r hwmon ras",
			says: []string{"not checked: max_corrected_errors, max_temperature\n", "could be read for only part of the job"}},
		"a wrong result is the kernel's": {health: everyLimit, command: "run --set N=63", status: 1},
		"trusted, and wrong": {health: trusted, command: "run --set N=63",
			status: 3, codes: codes{result.CodeWrongResult}, says: []string{"a trusted kernel failed: sum: c: 1 of 64", "never written", "repeat with"}},
		"trusted, with a fault":   {health: trusted, command: "run --set SURE=0", status: 3, codes: codes{result.CodeWrongResult}},
		"trusted, and timed out":  {health: "timeout: 1ns\n" + trusted, status: 3, codes: codes{result.CodeWrongResult}, says: []string{"timed out"}},
		"trusted, and too slow":   {health: trusted, command: "bench --set BENCH=1ns", status: 3, codes: codes{result.CodeWrongResult}, says: []string{"max_time is 1 ns", "sum: median"}},
		"trusted, with a mistake": {health: trusted, command: "run --set N=0.5", status: 2},
	} {
		t.Run(name, func(t *testing.T) {
			gpus := telemetrytest.Sysfs(t)
			gpus[0].Heat(120) // which is not the job's
			if c.before != nil {
				c.before(gpus[1])
			}
			if c.command == "" {
				c.command = "run"
			}
			job, text := watched(t, toolkit, gpus[1], c.health, c.script, strings.Fields(c.command)...)
			var found codes
			for _, problem := range job.Problems {
				found = append(found, problem.Code)
			}
			if job.ExitStatus != c.status || c.status != 2 && !slices.Equal(found, c.codes) {
				t.Errorf("got the status %d and the codes %v, want %d and %v\n%s", job.ExitStatus, found, c.status, c.codes, text)
			}
			if c.health == trusted && slices.ContainsFunc(job.AllProblems(), func(p result.Problem) bool { return p.ExitStatus == result.ExitFailed }) {
				t.Errorf("a problem still blames the kernel: %v", job.AllProblems())
			}
			wantAll(t, text, c.says...)
		})
	}
}

func TestTelemetry(t *testing.T) {
	toolkit := compilingToolkit(t)
	hiptest.ShowAllDevices(t)
	t.Run("a plain run reads nothing", func(t *testing.T) {
		if job, _ := watched(t, toolkit, telemetrytest.Sysfs(t)[1], "", "", "run"); job.Status != result.Passed || job.Telemetry != nil {
			t.Errorf("got %s with %v", job.Status, job.Telemetry)
		}
	})

	t.Run("each device of a job is judged", func(t *testing.T) {
		telemetrytest.Sysfs(t)[1].Heat(99)
		path := testenv.Write(t, t.TempDir(), "pair.yaml", everyLimit+`
requires: {devices: 2}
buffers: {x: {type: i32, count: 4, init: i, device: 1}}
steps: [{verify: {x: i}}]`)
		status, report := runForReport(t, io.Discard, "run", path, "--device", "hip", "--toolkit", toolkit)
		if all := report.Jobs[0].Telemetry; status != 3 || len(all) != 2 || all[0].Faults != nil || all[1].Device != "hip:1" || !slices.Equal(all[1].Faults, []result.Code{result.CodeTooHot}) {
			t.Errorf("got the status %d and %+v", status, all)
		}
	})

	t.Run("a throttled benchmark says so", func(t *testing.T) {
		gpu, folder := telemetrytest.Sysfs(t)[1], t.TempDir()
		page, sound, hot := filepath.Join(folder, "report.html"), filepath.Join(folder, "sound.json"), filepath.Join(folder, "hot.json")
		job := testenv.Write(t, folder, "job.yaml", watchedJob)
		testenv.Write(t, folder, "plant.sh", "")
		bench := func(args ...string) string {
			var text strings.Builder
			if status := Main(append(args, job, "--device", "hip:1", "--toolkit", toolkit, "--github=false"), &text, io.Discard); status != 0 {
				t.Errorf("the exit status is %d:\n%s", status, &text)
			}
			return text.String()
		}
		gpu.Throttle(telemetrytest.PowerCap)
		if text := bench("bench", "--json", sound); strings.Contains(text, "throttled") {
			t.Errorf("the power cap counts as throttling:\n%s", text)
		}
		gpu.Throttle(telemetrytest.HotVoltage)
		wantAll(t, bench("bench", "--json", hot, "--html", page), "samples, while throttled (thermal)\n            hip:1: 55 °C", "the GPU was throttled while this was timed")
		for path, part := range map[string]string{page: "throttled: thermal</mark>", hot: `"throttled": true`} {
			text, err := os.ReadFile(path)
			testenv.Must(t, err)
			wantAll(t, string(text), part)
		}
		var compared strings.Builder
		Main([]string{"compare", sound, hot}, &compared, io.Discard)
		if wantAll(t, compared.String(), "sum was timed on a throttled GPU in the new report (thermal)"); strings.Contains(compared.String(), "base report") {
			t.Errorf("the base was not throttled:\n%s", &compared)
		}
	})
}
