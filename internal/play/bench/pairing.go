package bench

import (
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// safe makes a report's text fit for one cell of a table on a terminal.
func safe(text string) string { return diag.Printable(strings.Join(strings.Fields(text), " ")) }

func model(d result.Device) string { return fmt.Sprintf("%s (%s)", d.Name, d.Arch) }

// Identity is the same for the runs of a job, in either report, that are compared with each other.
type Identity struct{ name, file, model string }

// pairing finds a job in another report. Its file and its device count only where one report needs them to tell jobs
// apart: two checkouts have different paths, and two machines different devices.
type pairing map[string]*namesakes

// namesakes are the jobs of one name.
type namesakes struct {
	files, models [2]map[string]bool // in each report
	depth         int                // how many parts of a path count, from its end
}

func newPairing(base, next *result.Report) pairing {
	p := pairing{}
	for side, report := range []*result.Report{base, next} {
		for n := range report.Jobs {
			job := &report.Jobs[n]
			if p[job.Name] == nil {
				p[job.Name] = &namesakes{files: [2]map[string]bool{{}, {}}, models: [2]map[string]bool{{}, {}}}
			}
			p[job.Name].files[side][path.Clean(job.File)], p[job.Name].models[side][model(job.Device)] = true, true
		}
	}
	for _, all := range p {
		all.depth = tellingDepth(all.files)
	}
	return p
}

// tellingDepth is the fewest parts that tell each report's paths apart. Reports with a path in common are of one
// checkout, and there all of a path counts.
func tellingDepth(files [2]map[string]bool) int {
	if max(len(files[0]), len(files[1])) == 1 {
		return 0
	}
	for file := range files[0] {
		if files[1][file] {
			return math.MaxInt
		}
	}
	tellsApart := func(files map[string]bool, depth int) bool {
		ends := map[string]bool{}
		for file := range files {
			ends[lastParts(file, depth)] = true
		}
		return len(ends) == len(files)
	}
	depth := 1
	for !tellsApart(files[0], depth) || !tellsApart(files[1], depth) {
		depth++
	}
	return depth
}

func lastParts(file string, count int) string {
	parts := strings.Split(file, "/")
	return strings.Join(parts[max(len(parts)-count, 0):], "/")
}

func (p pairing) identify(job *result.Job) Identity {
	all := p[job.Name]
	id := Identity{name: job.Name, file: lastParts(path.Clean(job.File), all.depth)}
	if max(len(all.models[0]), len(all.models[1])) > 1 {
		id.model = model(job.Device)
	}
	return id
}

type benchKey struct {
	job   Identity
	bench string
}

// Side is a benchmark in one report. Repeats, and runs on devices of one model, pool their samples.
type Side struct {
	Job       int     // the first that timed it, in the report
	Median    float64 // in that job
	Typical   float64 // the time that is compared; 0 where there was no comparison
	seconds   []float64
	telemetry []result.Telemetry
}

// pair lists the base's benchmarks in its order, and then those that are new.
func (c *Comparison) pair(base, next *result.Report) {
	for side, report := range []*result.Report{base, next} {
		for n := range report.Jobs {
			job := &report.Jobs[n]
			for _, step := range job.Steps {
				for _, timing := range step.Benches {
					pair := c.pairFor(job, timing.Name)
					pool := [...]**Side{&pair.Base, &pair.Next}[side]
					if *pool == nil {
						*pool = &Side{Job: n, Median: timing.MedianSeconds}
					}
					(*pool).seconds = append((*pool).seconds, timing.Samples...)
					(*pool).telemetry = append((*pool).telemetry, timing.Telemetry...)
				}
			}
		}
	}
}

func (c *Comparison) pairFor(job *result.Job, bench string) *Pair {
	key := benchKey{c.Identify(job), bench}
	if c.byKey[key] == nil {
		name := job.Name + ": " + bench
		if key.job.file != "" {
			name += " in " + job.File
		}
		if key.job.model != "" {
			name += " on " + key.job.model
		}
		c.byKey[key] = &Pair{Name: safe(name)}
		c.Pairs = append(c.Pairs, c.byKey[key])
	}
	return c.byKey[key]
}
