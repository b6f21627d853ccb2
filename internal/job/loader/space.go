package loader

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/gpujob/gpujob/result"
)

// Space is the candidates for one combination of the params that are not tuned. They are numbered in the order of the
// matrix, and each becomes a job only when it is asked for.
type Space struct {
	document *document
	params   []string
	tuned    axes
	fixed    []combination
}

// spaces returns a job for each of a document's spaces. The mistakes of a candidate wait until it is made.
func (d *document) spaces(params []string) []*Job {
	tuned, others := d.matrix.split()
	jobs := make([]*Job, others.count())
	for n := range jobs {
		space := &Space{document: d, params: params, tuned: tuned, fixed: others.values(n)}
		job, _ := space.Candidate(0)
		fixed := slices.Concat(space.fixed...)
		job.Name, job.Matrix, job.Err, job.Space = job.Family+fixed.String(), fixed.names(), nil, space
		job.anyDevice = nil // it may have mistakes
		jobs[n] = job
	}
	return jobs
}

// Sample returns some candidates from all over a matrix that has `tune`, if the job's one mistake is that they are too many to load.
func (j *Job) Sample() (jobs []*Job) {
	const size = 50
	d := *j.document
	if d.mistakes = nil; len(j.document.mistakes) != 1 || d.root.Get("tune") == nil || d.matrix.axes.count() <= mostCombinations {
		return nil
	}
	if d.checkSize(true); d.mistakes != nil || d.options.Winners != nil && d.options.Winners.of(&d) != nil {
		return nil
	}
	tuned, others := d.matrix.split()
	random := rand.New(rand.NewPCG(0, 0))
	for n := 0; n < mostCombinations && len(jobs) < size; n++ {
		c := d.matrix.join(tuned.values(random.IntN(tuned.count())), others.values(n))
		if job, excluded := d.job(c, d.paramNames(), false); !excluded {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// Size is the number of candidates, before `exclude`.
func (s *Space) Size() int { return s.tuned.count() }

// IsLarge reports whether the space has more candidates than a matrix may have jobs.
func (s *Space) IsLarge() bool { return s.Size() > mostCombinations }

// Extents gives the number of values of each tuned key of the matrix.
func (s *Space) Extents() []int {
	extents := make([]int, len(s.tuned))
	for n, axis := range s.tuned {
		extents[n] = len(axis)
	}
	return extents
}

// Names lists the tuned params, in the order written.
func (s *Space) Names() (names []string) {
	for _, axis := range s.tuned {
		for _, name := range slices.Concat(axis...).names() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Candidate makes a job. excluded says that the matrix drops it whatever the device.
func (s *Space) Candidate(n int) (job *Job, excluded bool) {
	return s.document.job(s.document.matrix.join(s.tuned.values(n), s.fixed), s.params, true)
}

// Settings gives a candidate's tuned params, as the matrix spells them.
func (s *Space) Settings(n int) map[string]result.Value { return settings(s.tuned.values(n)) }

// Fixed gives the params of the matrix that are not tuned.
func (s *Space) Fixed() map[string]result.Value { return settings(s.fixed) }

// Picks returns the --set flags that a command needs to load a candidate: none, if the whole matrix can be loaded.
func (s *Space) Picks(n int) (flags []string) {
	if m := &s.document.matrix; m.axes.count() > mostCombinations {
		for _, entry := range m.join(s.tuned.values(n), s.fixed) {
			flags = append(flags, "--set", entry.Key.Text+"="+entry.Value.Text)
		}
	}
	return flags
}

func settings(values []combination) map[string]result.Value {
	all := map[string]result.Value{}
	for _, entry := range slices.Concat(values...) {
		_, err := strconv.ParseFloat(entry.Value.Text, 64)
		all[entry.Key.Text] = result.Value{Text: entry.Value.Text, IsNumber: err == nil}
	}
	return all
}
