package report

import (
	"fmt"
	"path"

	"github.com/gpujob/gpujob/result"
)

// identity is the same for all the runs of one job.
type identity struct {
	file, name string
}

func identityOf(job *result.Job) identity { return identity{path.Clean(job.File), job.Name} }

// namesakes has the names that jobs of several files bear.
type namesakes map[string]bool

func findNamesakes(jobs []result.Job) namesakes {
	found, files := namesakes{}, map[string]string{}
	for n := range jobs {
		id := identityOf(&jobs[n])
		if file, seen := files[id.name]; seen && file != id.file {
			found[id.name] = true
		}
		files[id.name] = id.file
	}
	return found
}

// inFile is what a job's name needs after it to be told from the others, which is mostly nothing.
func (n namesakes) inFile(job *result.Job) string {
	if n[job.Name] {
		return " in " + job.File
	}
	return ""
}

// unit names one device among those of several machines.
func unit(d result.Device) string {
	if d.Host == "" || d.ID == "" {
		return d.ID
	}
	return d.ID + " on " + d.Host
}

// namer names devices and runs. It adds the host only where one job ran on several machines, so that the names stay
// the same from night to night when shards land on other nodes.
type namer struct{ withHost bool }

func newNamer(jobs []result.Job) namer {
	hosts := map[identity]string{}
	for n := range jobs {
		job := &jobs[n]
		if host, seen := hosts[identityOf(job)]; seen && host != job.Device.Host {
			return namer{withHost: true}
		}
		hosts[identityOf(job)] = job.Device.Host
	}
	return namer{}
}

func (n namer) device(d result.Device) string {
	if n.withHost {
		return unit(d)
	}
	return d.ID
}

// title always has the device, so that a pass on cpu cannot be read as one on a GPU.
func (n namer) title(job *result.Job) string {
	text := job.Name
	if device := n.device(job.Device); device != "" {
		text += " on " + device
	}
	if job.Repeat > 0 {
		text += fmt.Sprintf(", repeat %d", job.Repeat)
	}
	return text
}

// distinct numbers values in the order in which they first come.
type distinct[T comparable] struct {
	values []T
	places map[T]int
}

func (d *distinct[T]) add(value T) (place int) {
	place, seen := d.places[value]
	if !seen {
		if d.places == nil {
			d.places = map[T]int{}
		}
		place = len(d.values)
		d.values, d.places[value] = append(d.values, value), place
	}
	return place
}
