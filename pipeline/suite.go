package pipeline

import (
	"regexp"
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/handle"
	"github.com/gpujob/gpujob/internal/suite"
)

// Selection says which jobs [Find] takes. The zero value takes all.
type Selection struct {
	Tags []string         // a job needs one of them
	Only []*regexp.Regexp // its name must match one of them
	Skip []*regexp.Regexp // and none of these

	// Shards, if it is not 0, cuts the suite into that many parts, and Shard picks one, counting from 1.
	Shard, Shards int
}

// Suite is the jobs of several files, which executor.Pool runs. An invalid job stays in it, so that the others still run
// and the report tells of the mistake.
type Suite struct{ suiteHandle }

type suiteHandle = handle.To[suite.Suite]

// Find loads the jobs in files and under folders. It fails if it finds none, or if Set has a name that none of them has.
// The suite is never nil: beside an error, it holds what was found.
func Find(paths []string, options Options, selection Selection) (*Suite, error) {
	return find(paths, options, selection, false)
}

// FindForTuning is [Find] for executor.Batch.Tune. It gives a job for each combination of the params that are not tuned,
// which stands for all of its candidates.
func FindForTuning(paths []string, options Options, selection Selection) (*Suite, error) {
	return find(paths, options, selection, true)
}

func find(paths []string, options Options, selection Selection, unexpanded bool) (*Suite, error) {
	loading, err := options.loader()
	if err != nil {
		return &Suite{handle.New(&suite.Suite{})}, public(err)
	}
	found, err := suite.Find(paths, suite.Selection{
		Set: options.Set, Unexpanded: unexpanded, Winners: loading.Winners,
		Tags: selection.Tags, Only: selection.Only, Skip: selection.Skip, Shard: selection.Shard, Shards: selection.Shards,
	})
	if err != nil {
		err = append(found.Problems, diag.All(err)...)
	}
	return &Suite{handle.New(found)}, public(err)
}

func (s *Suite) found() *suite.Suite { return handle.Value(s) }

// Jobs lists the jobs, in the order of their files.
func (s *Suite) Jobs() []*Job {
	jobs := make([]*Job, len(s.found().Entries))
	for n, entry := range s.found().Entries {
		jobs[n] = &Job{handle.New(entry.Job)}
	}
	return jobs
}

// PassedOver lists the YAML files under the folders that are not jobs.
func (s *Suite) PassedOver() []string { return slices.Clone(s.found().PassedOver) }

// Err tells of the folders that could not be read, whose jobs are then missing. It is an [*Error], or nil.
func (s *Suite) Err() error { return public(s.found().Problems.Err()) }
