package play_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/recorder"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/result"
)

// straying counts the copies from a device, and has one launch write just past the first buffer, whichever it was given.
type straying struct {
	*recorder.Device
	copiesOut, launches, strayAt int
}

func (d *straying) Queue() device.Queue { return strayingQueue{d.Device.Queue(), d} }

type strayingQueue struct {
	device.Queue
	on *straying
}

func (q strayingQueue) CopyOut(to []byte, from device.Pointer) error {
	q.on.copiesOut++
	return q.Queue.CopyOut(to, from)
}

func (q strayingQueue) Launch(launch *device.Launch) error {
	if q.on.launches++; q.on.launches == q.on.strayAt {
		first := launch.Buffers[0]
		if err := q.CopyIn(first.Start+device.Pointer(first.Bytes), []byte{0}); err != nil {
			return err
		}
	}
	return q.Queue.Launch(launch)
}

// playMany plays a launch on each of many buffers, and then more steps. It lists the steps that failed, from 1.
func playMany(t *testing.T, buffers, strayAt int, more string, options play.Options) (_ *straying, p played, failed []int) {
	t.Helper()
	var declared, steps strings.Builder
	for n := range buffers {
		fmt.Fprintf(&declared, "  b%d: {type: i32, count: 4, init: 0}\n", n)
		fmt.Fprintf(&steps, "- {launch: {kernel: add, grid: 1, block: 4, args: [b%d, 1]}, verify: {b%[1]d: 1}}\n", n)
	}
	job := planOf(t, "modules: {m: {code: unread}}\nbuffers:\n"+declared.String()+"steps:\n"+steps.String()+more)
	on := &straying{Device: recorder.New(0), strayAt: strayAt}
	play.New([]device.Device{on}, recorder.Build, make(play.Board, play.BoardSize)).Play(job, options, p.hear)
	for n, step := range p.steps {
		if step.Status == result.Failed {
			failed = append(failed, n+1)
		}
	}
	return on, p, failed
}

func TestGuardBandsCostInProportionToTheJob(t *testing.T) {
	small, _, _ := playMany(t, 100, 0, "", play.Options{})
	large, _, failed := playMany(t, 200, 0, "", play.Options{})
	if failed != nil || small.copiesOut < 200 || large.copiesOut > 2*small.copiesOut+2 {
		t.Errorf("100 buffers took %d copies, and 200 took %d; the steps %v failed", small.copiesOut, large.copiesOut, failed)
	}
}

func TestNoDamageToAGuardBandIsMissed(t *testing.T) {
	const launch = "launch: {kernel: %s, grid: 1, block: 4, args: [%s, 1]}"
	for name, c := range map[string]struct {
		buffers, strayAt int
		more             string
		options          play.Options
		failed           int
		isSuspected      bool
	}{
		"a small job":             {buffers: 40, strayAt: 7, failed: 7},
		"the step's own buffer":   {buffers: 100, strayAt: 1, failed: 1},
		"another's":               {buffers: 100, strayAt: 7, failed: 100, isSuspected: true},
		"in the last launch":      {buffers: 100, strayAt: 100, more: "- verify: {b1: 1}", failed: 100, isSuspected: true},
		"played again":            {buffers: 100, strayAt: 7, options: play.Options{Suspects: []string{"b0"}}, failed: 7},
		"strictly":                {buffers: 100, strayAt: 7, options: play.Options{Strict: true}, failed: 7},
		"the last one is skipped": {buffers: 100, strayAt: 7, more: "- {if: 'b1[0] == 5', " + fmt.Sprintf(launch, "add", "b1") + "}", failed: 101, isSuspected: true},
		"before a step must fail": {buffers: 100, strayAt: 7, more: "- {fails: trap, " + fmt.Sprintf(launch, "add", "b1") + "}", failed: 100, isSuspected: true},
	} {
		_, p, failed := playMany(t, c.buffers, c.strayAt, c.more, c.options)
		if fmt.Sprint(failed) != fmt.Sprint([]int{c.failed}) || (p.Suspects != nil) != c.isSuspected {
			t.Errorf("%s: the steps %v failed, and the suspects are %v", name, failed, p.Suspects)
		} else if message := p.steps[c.failed-1].Message; !strings.Contains(message, "past the end of b0") {
			t.Errorf("%s: %s", name, message)
		}
	}
}
