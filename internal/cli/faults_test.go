package cli

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

// addJob is wrong where WRONG holds. Its kernel is one that the strict HIP runtime knows.
const addJob = `
buffers:
  a: {type: i32, count: 64, init: i + ID}
  b: {type: i32, count: 64, init: 3 * i}
  c: {type: i32, count: 64}
modules:
  m:
    code: |
      __device__ int spare;
      extern "C" __global__ void add(const int* a, const int* b, int* c, int n) {
        const int j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j < n) c[j] = a[j] + b[j];
      }
    globals:
      spare: {type: i32, init: ID}
steps:
  - verify: {spare: ID}
  - for: k in range(20)
    steps:
      - launch: {kernel: add, grid: 2, block: 32, args: [a, b, c, 64 - WRONG], via: $VIA}
    verify:
      c: a[i] + b[i]
`

func runForReport(t *testing.T, text io.Writer, args ...string) (int, *result.Report) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	status := Main(append(args, "--json", path, "--github=false"), text, io.Discard)
	read, err := report.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return status, read
}

// compilingToolkit is the strict HIP runtime beside the real compiler, which early in ROCm 5 is part of the real runtime.
func compilingToolkit(t *testing.T) string {
	t.Helper()
	testenv.NeedRelease(t, "hipRTC", 5.7)
	return hiptest.Toolkit(t)
}

// workerGoroutines gives those that are ending some time to do so.
func workerGoroutines() (count int) {
	stacks := make([]byte, 1<<20)
	for range 500 {
		count = bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("created by github.com/gpujob/gpujob/internal/worker"))
		if count == 0 {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return count
}

// holdings is what this process holds that a run could leak.
func holdings(t *testing.T, temporary string) string {
	goroutines := workerGoroutines()
	descriptors, _ := os.ReadDir("/proc/self/fd")
	files, _ := os.ReadDir(temporary)
	mappings, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	var status syscall.WaitStatus
	_, err = syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
	return fmt.Sprintf("%d descriptors, %d temporary files, %d boards, %d goroutines, children: %v", len(descriptors), len(files),
		bytes.Count(mappings, []byte("gpujob-board")), goroutines, err)
}

// killer is given the text report. As jobs end it now and then kills the worker, after a delay that lands in a later one.
type killer struct {
	random *rand.Rand
	kills  sync.WaitGroup
}

func (k *killer) Write(text []byte) (int, error) {
	if k.random.IntN(4) == 0 {
		workers, delay := testenv.Children(os.Getpid()), time.Duration(k.random.IntN(1500))*time.Microsecond
		for _, id := range workers {
			if worker, err := os.FindProcess(id); err == nil {
				k.kills.Go(func() {
					time.Sleep(delay)
					_, _ = worker.Kill(), worker.Release() // it may have gone already
				})
			}
		}
	}
	return len(text), nil
}

func TestWorkersKilledAtRandomLoseNoResultAndPassNothingWrong(t *testing.T) {
	ids := make([]string, 200)
	for n := range ids {
		ids[n] = fmt.Sprint(n)
	}
	job := testenv.Write(t, t.TempDir(), "job.yaml",
		"params: {WRONG: ID % 3 == 0, VIA: params}\nmatrix: {ID: ["+strings.Join(ids, ", ")+"]}"+addJob)
	runForReport(t, io.Discard, "run", job, "--device", "cpu", "--set", "ID=1") // compiles, and starts the runtime's poller
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	before := holdings(t, temporary)

	saboteur := &killer{random: rand.New(rand.NewPCG(6, 6))}
	_, got := runForReport(t, saboteur, "run", job, "--device", "cpu")
	saboteur.kills.Wait()

	if len(got.Jobs) != len(ids) {
		t.Fatalf("the report has %d jobs", len(got.Jobs))
	}
	counts := map[result.Status]int{}
	for n, job := range got.Jobs {
		counts[job.Status]++
		want := map[bool]result.Status{true: result.Failed, false: result.Passed}[n%3 == 0]
		killed := job.Status != result.Passed && slices.ContainsFunc(job.AllProblems(), func(p result.Problem) bool {
			return p.ExitStatus == result.ExitMachine && strings.Contains(p.Message, "SIGKILL")
		})
		if job.Name != fmt.Sprintf("job[ID=%d]", n) || len(job.Steps) != 2 || job.Status != want && (job.Status != result.Error || !killed) {
			t.Errorf("job %d is %s: %s with %d steps (%s)", n, job.Name, job.Status, len(job.Steps), job.Message)
		}
	}
	if counts[result.Error] == 0 || counts[result.Passed] == 0 || counts[result.Failed] == 0 {
		t.Errorf("the run shows too little: %v", counts)
	}
	if after := holdings(t, temporary); after != before {
		t.Errorf("before the run: %s\nafter it: %s", before, after)
	}
}

func TestEachDriverCallFailedInTurnPassesNothing(t *testing.T) {
	toolkit := compilingToolkit(t)
	hiptest.ShowAllDevices(t)
	job := testenv.Write(t, t.TempDir(), "job.yaml", strings.Replace("params: {ID: 1, WRONG: 0, VIA: params}"+addJob, "range(20)", "range(4)", 1))
	for _, via := range []string{"extra", "setup_argument"} {
		args := []string{"run", job, "--device", "hip", "--toolkit", toolkit, "--set", "VIA=" + via}
		log := hiptest.Watch(t)
		t.Setenv(hiptest.FailVariable, "")
		if status, got := runForReport(t, io.Discard, args...); status != 0 {
			t.Fatalf("with no failure the run gives %d: %+v", status, got)
		}
		calls := len(log.Calls())
		for nth := 1; nth <= calls; nth++ {
			log := hiptest.Watch(t)
			t.Setenv(hiptest.FailVariable, fmt.Sprint(nth))
			status, got := runForReport(t, io.Discard, args...)
			failed := log.Injected()
			if len(got.Jobs) != 1 || status == 0 && failed != "" && !slices.Contains(dispensable, failed) {
				t.Errorf("via %s, with call %d (%s) failed, the run gives %d and %d jobs", via, nth, failed, status, len(got.Jobs))
			}
		}
	}
	if left := testenv.Children(os.Getpid()); left != nil {
		t.Errorf("the processes %v are left", left)
	}
}

// dispensable are the calls that only describe a device.
var dispensable = []string{"hipDeviceGetUuid", "hipDeviceGetPCIBusId"}

func TestJobsLeaveNothingOnTheDevice(t *testing.T) {
	toolkit := compilingToolkit(t)
	hiptest.ShowAllDevices(t)
	job := testenv.Write(t, t.TempDir(), "job.yaml", "params: {ID: 1, VIA: params}\nmatrix: {WRONG: [0, 1]}"+addJob)
	live := func(repeats string) int {
		log := hiptest.Watch(t)
		if status, got := runForReport(t, io.Discard, "run", job, "--device", "hip", "--toolkit", toolkit, "--prove", "--repeat", repeats); status != 1 {
			t.Fatalf("the run gives %d: %+v", status, got)
		}
		return log.Live()
	}
	if once, often := live("1"), live("20"); often != once {
		t.Errorf("%d things are held after 2 jobs, and %d after 40", once, often)
	}
}

func TestSeveralDevices(t *testing.T) {
	toolkit := compilingToolkit(t)
	hiptest.ShowAllDevices(t)
	folder := t.TempDir()
	testenv.Write(t, folder, "a.yaml", "params: {WRONG: 0, VIA: params}\nmatrix: {ID: [1, 2, 3, 4]}"+addJob)
	testenv.Write(t, folder, "b.yaml", "requires: {device: gpu}\nparams: {ID: 1, WRONG: 0, VIA: params}"+addJob)
	run := func(args ...string) (status int, ran []string) {
		status, got := runForReport(t, io.Discard, append([]string{"run", folder, "--toolkit", toolkit}, args...)...)
		for _, job := range got.Jobs {
			ran = append(ran, fmt.Sprint(job.Name, " ", job.Status, " ", job.Device.ID))
		}
		return status, ran
	}
	if status, ran := run("--device", "all", "--expect-devices", "3"); status != 0 || len(ran) != 15 ||
		!slices.Equal(ran[:3], []string{"a[ID=1] passed hip:0", "a[ID=1] passed hip:1", "a[ID=1] passed hip:2"}) {
		t.Errorf("on all devices: %d, %q", status, ran)
	}
	if status, ran := run("--device", "cpu,hip:2", "--spread"); status != 0 || len(ran) != 5 || ran[4] != "b passed hip:2" {
		t.Errorf("spread: %d, %q", status, ran)
	}
	if status, ran := run("--device", "hip:0,hip:7"); status != 3 || len(ran) != 5 || ran[0] != "a[ID=1] passed hip:0" {
		t.Errorf("with a device that is not there: %d, %q", status, ran)
	}
	if status, _ := run("--device", "all", "--expect-devices", "4"); status != 3 {
		t.Errorf("with a device too few: %d", status)
	}
	if status, _ := run("--device", "all", "--update"); status != 2 {
		t.Errorf("--update on several devices: %d", status)
	}
}
