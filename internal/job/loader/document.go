package loader

import (
	"slices"
	"strconv"

	"github.com/gpujob/gpujob/internal/action"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

const (
	// mostKeptPlans bounds the memory that a large matrix holds in plans that wait to be played.
	mostKeptPlans = 100
	// mostWrongCombinations is how many combinations of an invalid document are searched for further mistakes.
	mostWrongCombinations = 50
)

// document is what the jobs of one YAML document share. It does not change once they are made.
type document struct {
	source   *yamldoc.File
	path     string
	root     *yamldoc.Node
	options  Options
	mistakes diag.List // those that need no params to be seen
	// doubtful has the keys that lie under misspelt ones. That such a name is unknown is no further mistake.
	doubtful map[string]bool
	matrix   matrix
}

func (d *document) refused(err error) *Job {
	job := &Job{Name: stem(d.path), Pos: diag.Pos{File: d.path}, document: d}
	if d.root != nil {
		job.Pos = d.root.Pos()
	}
	if name := d.root.Get("name"); name.Is(yamldoc.Scalar) {
		job.Name = name.Text
	}
	job.Family, job.Err = job.Name, job.Quote(err).Err()
	return job
}

// jobs checks the document, and returns a job for each combination that it keeps.
func (d *document) jobs() []*Job {
	if err := checkVersion(d.root.Get("version")); err != nil {
		return []*Job{d.refused(err)}
	}
	d.doubtful = map[string]bool{}
	d.checkForm()
	if !d.root.Is(yamldoc.Mapping) {
		return []*Job{d.refused(d.mistakes)}
	}
	d.matrix = d.readMatrix()
	params := d.paramNames()
	var winners []Winner
	if d.options.Winners != nil {
		winners = d.options.Winners.of(d)
	}
	d.checkSize(d.options.Unexpanded || winners != nil)
	switch {
	case len(d.mistakes) > 0:
		return []*Job{d.wrongJob(params)}
	case d.options.Unexpanded:
		return d.spaces(params)
	case winners != nil:
		return d.winningJobs(winners, params)
	}
	combinations := d.matrix.axes.first(mostCombinations)
	var jobs []*Job
	for _, combination := range combinations {
		if job, excluded := d.job(combination, params, len(combinations) <= mostKeptPlans); !excluded {
			jobs = append(jobs, job)
		}
	}
	if len(jobs) > 0 {
		return jobs
	}
	job, _ := d.job(combinations[0], params, true)
	if !d.matrix.picked {
		job.Err = job.Quote(diag.At(d.matrix.exclude.Pos(), "`exclude` drops every combination, so nothing would run")).Err()
	}
	return []*Job{job}
}

// wrongJob returns one job with the mistakes of the document and of its combinations.
func (d *document) wrongJob(params []string) *Job {
	all := slices.Clone(d.mistakes)
	var tags []string
	for _, combination := range d.matrix.axes.first(mostWrongCombinations) {
		job, _ := d.job(combination, params, false)
		all.Add(job.Err)
		tags = job.Tags
	}
	job := d.refused(d.source.Quote(all))
	job.Tags = tags
	if !d.root.Damaged && !d.matrix.broken {
		job.Params = params
	}
	return job
}

func (d *document) plan(c combination, target device.Info, standIn bool) planner.Result {
	return planner.Plan(planner.Input{
		Root: d.root, Path: d.path, Name: stem(d.path), Combination: c.String(), Params: d.params(c), Exclude: d.matrix.exclude,
		Kinds: action.Kinds, HasMistakes: len(d.mistakes) > 0, Doubtful: d.doubtful, Target: target, StandIn: standIn,
	})
}

// params returns the document's own params, with --set worked in, and then those of a combination.
func (d *document) params(c combination) []yamldoc.Entry {
	var params []yamldoc.Entry
	for _, entry := range d.root.Get("params").Pairs() {
		if value, isSet := d.setting(entry.Key.Text); isSet {
			entry.Value = value
		}
		if c.index(entry.Key.Text) < 0 {
			params = append(params, entry)
		}
	}
	for n, entry := range c {
		if c.index(entry.Key.Text) == n { // the matrix has reported a repeat
			params = append(params, entry)
		}
	}
	return params
}

func (d *document) paramNames() []string {
	names := slices.Clone(d.matrix.names)
	for _, entry := range d.root.Get("params").Pairs() {
		if !slices.Contains(d.matrix.names, entry.Key.Text) {
			names = append(names, entry.Key.Text)
		}
	}
	if names == nil {
		return []string{}
	}
	return names
}

// checkVersion comes first and alone, since the rest of a newer job may mean anything.
func checkVersion(version *yamldoc.Node) error {
	if version == nil || version.Kind == yamldoc.Broken {
		return nil
	}
	switch number, _ := strconv.ParseFloat(version.Text, 64); {
	case number == 1:
		return nil
	case number > 1:
		return diag.At(version.Pos(), "the job is in version %s of the format, which is newer than this gpujob reads (version 1)", version.Text).
			WithHint("install a newer gpujob")
	}
	return diag.At(version.Pos(), "`version` must be 1, or left out")
}
