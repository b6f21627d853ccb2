package suite

import (
	"context"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/result"
)

// turn is the jobs that one group of GPUs plays.
type turn struct {
	first   int          // the device that is their device 0
	group   runner.Group // nil leaves the others to its runner
	entries []int
}

// playedElsewhere stands in for a plan whose files and modules are another device's concern.
var playedElsewhere = &plan.Job{Skip: "another device plays it"}

// planTurns takes the jobs that need several GPUs away from the single devices.
func (r *Run) planTurns() {
	r.inTurns = make([][]bool, len(r.devices))
	for d := range r.devices {
		r.inTurns[d] = make([]bool, len(r.suite.Entries))
	}
	for n := range r.suite.Entries {
		for _, kind := range []device.Kind{device.HIP, device.CUDA} {
			var able []int
			for d, on := range r.devices {
				if on.Info.Kind == kind && on.NeedsGroup(r.tasks[d][n]) {
					able, r.inTurns[d][n] = append(able, d), true
				}
			}
			if able != nil {
				r.planEntry(n, able)
			}
			if able != nil && r.options.Spread {
				r.withdraw(n, able[0])
				break
			}
		}
	}
	slices.SortStableFunc(r.turns, func(a, b turn) int { return a.first - b.first })
}

// withdraw leaves an entry to the turn of one device alone.
func (r *Run) withdraw(n, keeper int) {
	for d := range r.devices {
		if r.inTurns[d][n] = true; d != keeper {
			r.tasks[d][n].Plan, r.tasks[d][n].Err = playedElsewhere, nil
		}
	}
}

func (r *Run) planEntry(n int, able []int) {
	if !r.options.EveryPair || r.options.Spread || len(able) < r.tasks[able[0]][n].Plan.Devices() {
		r.addTurn(n, able[0], nil)
		for _, d := range able[1:] {
			r.tasks[d][n].Plan = playedElsewhere
		}
		return
	}
	for at, first := range able {
		others := slices.Concat(able[at+1:], able[:at])
		count := min(r.tasks[first][n].Plan.Devices(), len(able))
		// Every order of three or more would take too long, so each GPU only comes first once.
		choices := [][]int{others[:count-1]}
		if count == 2 {
			choices = slices.Collect(slices.Chunk(slices.Sorted(slices.Values(others)), 1))
		}
		for _, peers := range choices {
			group := runner.Group{r.devices[first].Info}
			for _, d := range peers {
				group = append(group, r.devices[d].Info)
			}
			r.addTurn(n, first, group)
		}
	}
}

func (r *Run) addTurn(n, first int, group runner.Group) {
	at := slices.IndexFunc(r.turns, func(t turn) bool { return t.first == first && t.group.ID() == group.ID() })
	if at < 0 {
		at, r.turns = len(r.turns), append(r.turns, turn{first: first, group: group})
	}
	r.turns[at].entries = append(r.turns[at].entries, n)
}

// playTurns plays one group at a time, with every other GPU idle: their links may be shared. It reports whether any job could be played.
func (r *Run) playTurns(ctx context.Context, repeat int) (played bool) {
	for n := range r.turns {
		t := &r.turns[n]
		for d, on := range r.devices {
			if on.Info.Kind != device.CPU && d != t.first {
				on.Rest()
			}
		}
		for _, entry := range slices.Clone(t.entries) {
			if job := r.runOne(ctx, t.first, entry, repeat, t.group); job.Peers == nil || job.Status == result.Skipped {
				t.entries = slices.DeleteFunc(t.entries, func(other int) bool { return other == entry }) // it is not repeated
			} else {
				played = true
			}
		}
		r.devices[t.first].Peers.Close()
	}
	return played
}
