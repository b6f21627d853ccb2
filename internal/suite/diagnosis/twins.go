package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/result"
)

// A GPU is slow below this share of its twins' speed. Links vary more, as GPUs share switches and the host's memory, and one
// that has lost lanes or a generation has at most half.
const (
	leastShare     = 0.8
	leastLinkShare = 0.65
	linkTag        = "link"
)

// contest is one benchmark on one model of GPU. The links of a machine need not be alike, so a pair's twins are the same
// pair the other way round, and on other machines.
type contest struct{ model, file, job, bench, pair string }

type timing struct {
	contest
	job   *result.Job
	speed float64
	unit  string
}

func timings(jobs []result.Job) (all []timing) {
	for n := range jobs {
		job, pair := &jobs[n], ""
		if ids := strings.Split(job.Device.ID, ","); len(ids) > 1 {
			pair = strings.Join(slices.Sorted(slices.Values(ids)), ",")
		}
		for _, step := range job.Steps {
			for _, b := range step.Benches {
				t := timing{contest{job.Device.Name, job.File, job.Name, b.Name, pair}, job, cmp.Or(b.Flops, b.Bandwidth), "B/s"}
				if b.Flops > 0 {
					t.unit = "FLOP/s"
				}
				if t.speed > 0 {
					all = append(all, t)
				}
			}
		}
	}
	return all
}

// compareTwins finds the GPUs that are slow in some benchmark, and returns a problem for each.
func (f *fleet) compareTwins(jobs []result.Job) (slow diag.List) {
	all, speeds := timings(jobs), map[contest][]float64{}
	for _, t := range all {
		speeds[t.contest] = append(speeds[t.contest], t.speed)
	}
	for _, twins := range speeds {
		slices.Sort(twins)
	}
	for _, t := range all {
		twins, gpus, least := speeds[t.contest], f.of(t.job), leastShare
		if len(twins) == 1 {
			gpus[0].skip("speed beside twins")
			continue
		}
		if slices.Contains(t.job.Tags, linkTag) {
			least = leastLinkShare
		}
		// For a GPU in the slower half, this is the median of the others.
		if usual := twins[len(twins)/2]; t.speed < least*usual && t.job.Status == result.Passed {
			what := fmt.Sprintf("%s is slow: %s, where its twins reach %s", t.bench, bench.WithUnit(t.speed, t.unit), bench.WithUnit(usual, t.unit))
			for _, g := range gpus {
				g.faults = append(g.faults, finding{title(t.job), what})
			}
			slow = append(slow, diag.New(diag.Machine, "%s: %s: %s", gpus[0].name(), title(t.job), what))
		}
	}
	return slow
}
