package cli

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

// The strict runtime has three GPUs, of which the last has no peer access.
func TestWhichGPUsAJobForSeveralGets(t *testing.T) {
	toolkit, two := compilingToolkit(t), testenv.Path("testdata", "runtime", "peers.yaml")
	three := testenv.Write(t, t.TempDir(), "three.yaml",
		"requires: {devices: 3}\nbuffers: {x: {type: i32, count: 1, init: 1, device: 2}}\nsteps: [{verify: {x: 1}}]")
	hiptest.ShowAllDevices(t)
	for _, c := range []struct {
		args []string
		want string // each job's GPUs, after a - if it was skipped
	}{
		{[]string{"bench", two, "--device=hip"}, "0,1 0,1"},
		{[]string{"run", two, "--device=hip:2,hip:1", "--strict"}, "2,1 -2,1"},
		{[]string{"run", two, "--device=hip:1"}, "-1 -1"},
		{[]string{"run", two, three, "--device=all"}, "0,1 0,2 1,0 1,2 2,0 2,1 0,1 -0,2 1,0 -1,2 -2,0 -2,1 0,1,2 1,2,0 2,0,1"},
		{[]string{"run", two, "--device=all", "--spread", "--repeat=2"}, "0,1 0,1 0,1 0,1"},
		{[]string{"run", three, "--device=hip:0,hip:1"}, "-0"},
	} {
		var text strings.Builder
		status, report := runForReport(t, &text, append(c.args, "--toolkit", toolkit)...)
		var got []string
		for _, job := range report.Jobs {
			got = append(got, map[result.Status]string{result.Skipped: "-"}[job.Status]+strings.ReplaceAll(job.Device.ID, "hip:", ""))
			if ids := strings.Split(job.Device.ID, ","); len(ids) > 1 &&
				!slices.EqualFunc(ids, job.Peers, func(id string, peer result.Device) bool { return peer.PCI == "0000:c"+id[len("hip:"):]+":00.0" }) {
				t.Errorf("%s had the GPUs %v", job.Device.ID, job.Peers)
			}
		}
		ran := slices.ContainsFunc(got, func(gpus string) bool { return gpus[0] != '-' })
		if strings.Join(got, " ") != c.want || (status == result.ExitPassed) != ran {
			t.Errorf("%q ran on %q with status %d, want %q:\n%s", c.args, got, status, c.want, &text)
		}
	}
}

func TestAFailedPairCanBeRepeated(t *testing.T) {
	job := testenv.Write(t, t.TempDir(), "wrong.yaml", "requires: {devices: 2}\nbuffers: {x: {type: i32, count: 1, init: 1, device: 1}}\nsteps: [{verify: {x: 2}}]")
	hiptest.ShowAllDevices(t)
	_, report := runForReport(t, io.Discard, "run", job, "--device=all", "--toolkit", hiptest.Toolkit(t))
	if last := report.Jobs[len(report.Jobs)-1]; last.Status != result.Failed || !strings.Contains(last.Command, "--device hip:2,hip:1") {
		t.Errorf("the last job is %s, and is repeated by %q", last.Status, last.Command)
	}
}
