package bench

import (
	"fmt"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// safe makes a report's text fit for one cell of a table on a terminal.
func safe(text string) string { return diag.Printable(strings.Join(strings.Fields(text), " ")) }

func model(d result.Device) string { return fmt.Sprintf("%s (%s)", d.Name, d.Arch) }

// namer names benchmarks so that they pair up. A job's file and device are part of the name only where one report
// needs them to tell jobs apart: two checkouts have different paths, and two machines different devices.
type namer struct{ needsFile, needsDevice map[string]bool }

func newNamer(reports ...*result.Report) namer {
	n := namer{map[string]bool{}, map[string]bool{}}
	for _, report := range reports {
		seen := map[string]result.Job{}
		for _, job := range report.Jobs {
			if earlier, ok := seen[job.Name]; ok {
				n.needsFile[job.Name] = n.needsFile[job.Name] || earlier.File != job.File
				n.needsDevice[job.Name] = n.needsDevice[job.Name] || model(earlier.Device) != model(job.Device)
			}
			seen[job.Name] = job
		}
	}
	return n
}

func (n namer) name(job *result.Job, bench string) string {
	name := job.Name + ": " + bench
	if n.needsFile[job.Name] {
		name += " in " + job.File
	}
	if n.needsDevice[job.Name] {
		name += " on " + model(job.Device)
	}
	return safe(name)
}

// benchmarks are those of one report. Repeats, and runs on devices of one model, pool their samples.
type benchmarks struct {
	names  []string // in the report's order
	byName map[string]*benchmark
}

type benchmark struct {
	device  result.Device
	seconds []float64
}

func collect(report *result.Report, names namer) benchmarks {
	all := benchmarks{byName: map[string]*benchmark{}}
	for _, job := range report.Jobs {
		for _, step := range job.Steps {
			for _, timing := range step.Benches {
				name := names.name(&job, timing.Name)
				if all.byName[name] == nil {
					all.names, all.byName[name] = append(all.names, name), &benchmark{device: job.Device}
				}
				all.byName[name].seconds = append(all.byName[name].seconds, timing.Samples...)
			}
		}
	}
	return all
}
