package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// fact is one of the things that a bisection needs to know.
type fact struct{ Name, Value string }

func known(facts ...fact) []fact {
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" })
}

func deviceFacts(d result.Device) []fact {
	return known(fact{"host", d.Host}, fact{"device", strings.TrimSpace(d.ID + " " + d.Name)}, fact{"arch", d.Arch},
		fact{"pci", d.PCI}, fact{"uuid", d.UUID}, fact{"driver", d.Driver})
}

// buildFacts are those that differ from job to job on one device.
func buildFacts(job *result.Job) []fact {
	facts := known(fact{"compiler", job.Device.Compiler}, fact{"seed", fmt.Sprint(job.Seed)})
	for _, module := range job.Modules {
		facts = append(facts, fact{"module " + module.Name, module.Hash})
	}
	return facts
}

func provenance(job *result.Job) []fact { return append(deviceFacts(job.Device), buildFacts(job)...) }

func joinFacts(facts []fact, separator string) string {
	texts := make([]string, len(facts))
	for n, fact := range facts {
		texts[n] = fact.Name + ": " + fact.Value
	}
	return strings.Join(texts, separator)
}

// howToRepeat gives a job's command and provenance, a line for each.
func howToRepeat(job *result.Job) string {
	return joinFacts(append(known(fact{"repeat with", job.Command}), provenance(job)...), "\n")
}

// hardware is a device without the compiler, which is the job's choice.
func hardware(d result.Device) result.Device {
	d.Compiler = ""
	return d
}

func devicesOf(jobs []result.Job) []result.Device {
	var devices distinct[result.Device]
	for n := range jobs {
		if jobs[n].Device.ID != "" {
			devices.add(hardware(jobs[n].Device))
		}
	}
	return devices.values
}
