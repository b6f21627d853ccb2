package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/telemetry/telemetrytest"
	"github.com/gpujob/gpujob/internal/testenv"
)

// diagnoses holds the command to a status, and its last lines to patterns. It returns all of the text.
func diagnoses(t *testing.T, wantStatus int, args []string, lines ...string) string {
	t.Helper()
	t.Setenv("GPUJOB_DEVICE", "")
	var text bytes.Buffer
	status, r := runForReport(t, &text, append([]string{"diagnose"}, args...)...)
	got := strings.Split(strings.TrimSpace(text.String()[strings.LastIndex(text.String(), "\n\n"):]), "\n")
	matches := func(line, pattern string) bool { return regexp.MustCompile(pattern).MatchString(line) }
	if status != wantStatus || !slices.EqualFunc(got, lines, matches) {
		t.Fatalf("want status %d and the lines %q; the status is %d, after:\n%s", wantStatus, lines, status, &text)
	}
	if notes := r.Notes[max(len(r.Notes)-len(got), 0):]; !slices.Equal(notes, got) {
		t.Errorf("the report's notes are %q", r.Notes)
	}
	return text.String()
}

func TestDiagnoseFindsNothingWrongWithCPU(t *testing.T) {
	diagnoses(t, 0, []string{"--device=cpu", "--duration=100ms"}, `^cpu on .*: healthy; not checked: .*max_temperature`)
	diagnoses(t, 0, []string{"--device=cpu", "--only=compute_units"}, `: healthy; not checked: .*memory, peer_link`)
}

// faultyCPU gives the flags under which every kernel on cpu is compiled after this text.
func faultyCPU(t *testing.T, job, fault string) []string {
	return []string{"--device=cpu", "--duration=100ms", "--only=" + job, "--option=-include", "--option=" + testenv.Write(t, t.TempDir(), "fault.h", fault)}
}

func TestDiagnoseNamesAFlippedBit(t *testing.T) {
	const fault = `#undef __syncthreads
#define __syncthreads() (__syncthreads_or(0), !downwards && blockIdx.x == 0 && threadIdx.x == 0 ? cells[1234] ^= 1 << 9 : 0)`
	text := diagnoses(t, 3, faultyCPU(t, "memory", fault), `: UNHEALTHY: memory: the word at offset 0x2690 of the tested memory is wrong in bit 9;`)

	_, command, _ := strings.Cut(text, "repeat with: gpujob ")
	command, _, _ = strings.Cut(command, "\n")
	var again bytes.Buffer
	if status := Main(strings.Fields(command), &again, &again); status != 3 || !strings.Contains(again.String(), "offset 0x2690") {
		t.Errorf("gpujob %s gives status %d:\n%s", command, status, &again)
	}
}

func TestDiagnoseNamesAWrongComputeUnit(t *testing.T) {
	diagnoses(t, 3, faultyCPU(t, "compute_units", "#define fma(a, b, c) (blockIdx.x % 4 == 2 ? (a) * (b) * (1 + 0x1p-52) : fma(a, b, c))"),
		`: UNHEALTHY: compute_units: unit 2 gets f64 arithmetic wrong;`)
}

func TestDiagnoseFindsCorruptionLateInALoad(t *testing.T) {
	const fault = `__device__ int conversions;
#define __float2int_rn(sum) (__float2int_rn(sum) ^ (blockIdx.x == 1 && ++conversions == 20000))`
	diagnoses(t, 3, append(faultyCPU(t, "load", fault), "--duration=1m"), `: UNHEALTHY: sustained_load: warp [23] got a matrix product wrong;`)
}

func TestDiagnoseOnThreeGPUs(t *testing.T) {
	toolkit := hiptest.Toolkit(t)
	const sound = `^hip:[02] on .* \(Strict GPU, 0000:c[02]:00.0\): healthy`
	type gpu = *telemetrytest.AMD
	set := func(variable, value string) func(*testing.T, gpu) {
		return func(t *testing.T, _ gpu) { t.Setenv(variable, value) }
	}
	for name, c := range map[string]struct {
		plant func(*testing.T, gpu)
		says  string
	}{
		"a link slower than its twins": {set("HIPTEST_LINKS", "25,12.5,25"), `host to device is slow: 12.5\d* GB/s, where its twins reach 25`},
		"a link below the limit":       {set("HIPTEST_LINKS", "25,1,25"), `host to device: the bandwidth is 1 GB/s, and min_bandwidth is 4 GB/s`},
		"a link that flips a bit":      {set("HIPTEST_FLIP", "1"), `element 0, at byte offset 0x0, is wrong only in bit 9`},
		"a narrow link":                {func(_ *testing.T, g gpu) { g.SetLink(4, "16.0") }, `.*x4`},
		"a hot device":                 {func(_ *testing.T, g gpu) { g.Heat(104) }, `.*104 °C`},
		"a rising error count":         {keepCorrecting, `.*corrected`},
	} {
		t.Run(name, func(t *testing.T) {
			flags := linksOfThreeGPUs(t, toolkit)
			c.plant(t, telemetrytest.Sysfs(t)[1])
			diagnoses(t, 3, flags, sound, `^hip:1 on .*: UNHEALTHY: host_link: `+c.says, sound)
		})
	}
	t.Run("none at fault", func(t *testing.T) {
		telemetrytest.Sysfs(t)
		const whole = `: healthy; not checked: bandwidth, compute_units, memory, matrix_cores, sustained_load$`
		diagnoses(t, 0, append(linksOfThreeGPUs(t, toolkit), "--level=2"), whole, whole, whole)
	})
	t.Run("a device lost half-way, whose peers are not blamed", func(t *testing.T) {
		t.Setenv("HIPTEST_LOSE", "1:"+filepath.Join(t.TempDir(), "lost"))
		diagnoses(t, 3, append(linksOfThreeGPUs(t, toolkit), "--level=2"), sound+".*peer_link on hip:0,hip:1",
			`^hip:1 on .*: UNHEALTHY: host_link: host to device: .*hipErrorNoDevice`, sound+".*peer_link on hip:1,hip:2")
	})
	t.Run("a device that tells nothing", func(t *testing.T) {
		t.Setenv("HIPTEST_MUTE", "1")
		diagnoses(t, 3, linksOfThreeGPUs(t, toolkit), sound, sound, `^not diagnosed: hip:1 cannot be described`)
		diagnoses(t, 3, append(linksOfThreeGPUs(t, toolkit), "--device=hip:0,hip:1"), sound, `^not diagnosed: hip:1 does not open`)
	})
	t.Run("too little memory is no fault", func(t *testing.T) {
		diagnoses(t, 3, append(linksOfThreeGPUs(t, toolkit), "--device=hip:0", "--set=LINK_BYTES=1<<31"), `: not diagnosed: host_link: out of memory`)
	})
	t.Run("no device", func(t *testing.T) {
		flags := linksOfThreeGPUs(t, toolkit)
		t.Setenv("CUDA_VISIBLE_DEVICES", "")
		diagnoses(t, 3, flags, `^not diagnosed: `)
	})
}

// keepCorrecting raises a GPU's count of corrected errors until the test ends.
func keepCorrecting(t *testing.T, g *telemetrytest.AMD) {
	var rising sync.WaitGroup
	t.Cleanup(rising.Wait)
	rising.Go(func() {
		for count := 1; t.Context().Err() == nil; count++ {
			g.SetErrors(count, 0)
			time.Sleep(time.Millisecond)
		}
	})
}

// linksOfThreeGPUs gives the flags for the jobs that need no kernel, on the strict runtime.
func linksOfThreeGPUs(t *testing.T, toolkit string) []string {
	hiptest.ShowAllDevices(t)
	t.Setenv("HIPTEST_LINKS", "25,25,25")
	return []string{"--toolkit=" + toolkit, "--only=_link", "--set=LINK_BYTES=1000000"}
}

func TestDiagnosePlaysEditedCopiesOfItsJobs(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "own")
	var text bytes.Buffer
	if first, second := Main([]string{"diagnose", "--write-jobs", folder}, &text, &text), Main([]string{"diagnose", "--write-jobs", folder}, &text, &text); first != 0 || second != 2 {
		t.Fatalf("writing the jobs twice gives the statuses %d and %d:\n%s", first, second, &text)
	}
	job, err := os.ReadFile(filepath.Join(folder, "host_link.yaml"))
	testenv.Must(t, err)
	edited := testenv.Write(t, folder, "host_link.yaml", strings.Replace(string(job), "cpu: 1MB/s", "cpu: 900TB/s", 1))
	diagnoses(t, 3, []string{"--device=cpu", "--level=3", edited}, `UNHEALTHY: host_link: .*min_bandwidth is 900 TB/s`)
}

func TestDiagnoseRefusesFlagsThatItWouldIgnore(t *testing.T) {
	for flags, says := range map[string]string{
		"--level=4": "must be 1, 2 or 3", "--level=2 --duration=1h": "is for --level 3", "--level=3 --time=1h": "--duration says",
		"--duration=0s": "must be above 0", "--detach": "needs --each-node",
	} {
		var text bytes.Buffer
		if status := Main(strings.Fields("diagnose "+flags), &text, &text); status != 2 || !strings.Contains(text.String(), says) {
			t.Errorf("%s gives status %d, and %s", flags, status, &text)
		}
	}
}
