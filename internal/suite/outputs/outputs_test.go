package outputs

import (
	"os"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/testenv"
)

// tasks plans a job for two devices, in a folder that has in.bin, and a link that leads out of the folder.
func tasks(t *testing.T, steps string) [][]runner.Task {
	t.Helper()
	t.Chdir(t.TempDir())
	testenv.Write(t, ".", "in.bin", "1234")
	testenv.Must(t, os.Symlink(t.TempDir(), "away"))
	job := loader.Parse("job.yaml", []byte("buffers: {y: {type: i32, count: 1, file: in.bin}}\nsteps: "+steps), loader.Options{}).Jobs[0]
	testenv.Must(t, job.Err)
	var lists [][]runner.Task
	for _, arch := range []string{"sm_90", "gfx90a"} {
		info, err := device.Assumed(arch)
		testenv.Must(t, err)
		lists = append(lists, []runner.Task{runner.Prepare(job, info)})
	}
	return lists
}

func TestWhatAJobMayWrite(t *testing.T) {
	const golden = "[{verify: {y: {file: g.npy, golden: true}}}]"
	for _, c := range []struct {
		steps   string
		options Options
		refusal string
	}{
		{"[{save: {y: $device.npy}}]", Options{}, ""},
		{"[{save: {y: y.npy}}]", Options{}, "two writers"},
		{"[{save: {y: y.npy}}]", Options{Spread: true}, ""},
		{"[{save: {y: in.bin}}]", Options{Spread: true}, "which this run reads"},
		{"[{save: {y: in.bin}}]", Options{Spread: true, Out: "out"}, ""},
		{"[{exec: {command: [cat, x.bin]}}, {for: n in range(1), steps: [{save: {y: x.bin}}]}]", Options{Spread: true}, "which this run reads"},
		{"[{save: {y: away/y.npy}}]", Options{Spread: true}, "leads outside"},
		{"[{save: {y: y.npy}}]", Options{Spread: true, Reports: []Report{{"--json", "y.npy"}}}, "two writers"},
		{golden, Options{}, ""},
		{golden, Options{Update: true, Spread: true}, ""},
		{golden, Options{Update: true}, "two writers"},
	} {
		t.Run(c.steps, func(t *testing.T) {
			lists := tasks(t, c.steps)
			Check(&c.options, lists...)
			if c.refusal == "" {
				testenv.Must(t, lists[0][0].Err)
			} else {
				testenv.WantJobError(t, lists[0][0].Err, c.refusal)
			}
		})
	}
}

func TestAReportReplacesNoInput(t *testing.T) {
	reports := Reports(map[string]string{"--html": "./in.bin", "--json": "r.json"})
	refused := Check(&Options{Reports: reports}, tasks(t, "[{verify: {y: 0}}]")...)
	testenv.WantJobError(t, refused[reports[0]], "--html would write ./in.bin")
	testenv.Must(t, refused[reports[1]])
	testenv.WantJobError(t, CheckReportName("--json", "in.bin"), "an array or a module")
	testenv.WantJobError(t, CheckReportName("--json", "new.YAML"), "a job or a source file")
	testenv.Must(t, CheckReportName("--json", "new.bin"))
}
