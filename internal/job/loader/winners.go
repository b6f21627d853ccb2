package loader

import (
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/userfile"
	"github.com/gpujob/gpujob/result"
)

const (
	winnersVersion   = 1
	mostWinnersBytes = 64 << 20
)

// Winners is the file that `gpujob tune --save` writes, and that --tuned reads.
type Winners struct {
	Path    string   `json:"-"`
	Version int      `json:"version"`
	List    []Winner `json:"winners"`
}

// Winner is the fastest candidate of a Space.
type Winner struct {
	Job           string                  `json:"job"` // without a combination
	File          string                  `json:"file"`
	Fixed         map[string]result.Value `json:"fixed,omitempty"`
	Params        map[string]result.Value `json:"params"`
	Device        string                  `json:"device"` // the model; like the time, it is only for people
	MedianSeconds float64                 `json:"median_seconds"`
}

// WinnersOf returns the winners of those tunings that have one.
func WinnersOf(tunings []result.Tuning) *Winners {
	w := &Winners{Version: winnersVersion}
	for _, t := range tunings {
		if t.Winner != "" {
			best := t.Candidates[0]
			w.List = append(w.List, Winner{t.Family, t.File, t.Fixed, best.Params, t.Device.Name, best.MedianSeconds})
		}
	}
	return w
}

// Write writes the form that ReadWinners reads.
func (w *Winners) Write(to io.Writer) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(w)
}

// ReadWinners reads a file of winners.
func ReadWinners(path string) (*Winners, error) {
	at := diag.Pos{File: path}
	text, err := userfile.Read(path, mostWinnersBytes)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, diag.At(at, "cannot read the winners: %v", err)
	}
	w := &Winners{Path: path}
	switch err := json.Unmarshal(text, w); {
	case w.Version > winnersVersion:
		return nil, diag.At(at, "the file has version %d, and this gpujob reads up to %d", w.Version, winnersVersion)
	case err != nil && !json.Valid(text):
		return nil, diag.At(at, "the file of winners is not whole JSON: %v", err)
	case err != nil || w.Version < 1 || len(w.List) == 0:
		return nil, diag.At(at, "this is not a file that `gpujob tune --save` wrote")
	}
	return w, nil
}

// CheckUsed returns an error if the winners belong to none of the jobs.
func (w *Winners) CheckUsed(jobs []*Job) error {
	if len(jobs) == 0 || slices.ContainsFunc(jobs, func(job *Job) bool { return job.tuned || job.Err != nil }) {
		return nil
	}
	return diag.At(diag.Pos{File: w.Path}, "it has no winner for any of these jobs").
		WithHint("its first is for the job %q in %s", w.List[0].Job, w.List[0].File)
}

// of returns a document's winners: those of its name, from a file of its file's name. Folders only tell namesakes apart,
// since the command may run elsewhere.
func (w *Winners) of(d *document) (found []Winner) {
	family := d.plan(d.matrix.axes.first(1)[0], standIn("cpu"), true).Family
	longest := 1
	for _, winner := range w.List {
		if winner.Job != family {
			continue
		}
		switch length := commonEnding(winner.File, d.path); {
		case length > longest:
			longest, found = length, []Winner{winner}
		case length == longest:
			found = append(found, winner)
		}
	}
	return found
}

// commonEnding counts the last parts that two paths share.
func commonEnding(a, b string) (count int) {
	parts := func(path string) []string {
		absolute, _ := filepath.Abs(path) // with no working directory, no job has been read
		return strings.Split(absolute, string(filepath.Separator))
	}
	x, y := parts(a), parts(b)
	for count < min(len(x), len(y)) && x[len(x)-1-count] == y[len(y)-1-count] {
		count++
	}
	return count
}

// winningJobs returns the winner of each of a document's spaces. One that has none is an error, and not a test left out.
func (d *document) winningJobs(winners []Winner, params []string) (jobs []*Job) {
	for _, job := range d.spaces(params) {
		space := job.Space
		job.Space = nil
		fixed := space.Fixed()
		var mistake *diag.Error
		if n := slices.IndexFunc(winners, func(w Winner) bool { return maps.EqualFunc(w.Fixed, fixed, sameSetting) }); n < 0 {
			if space.isExcluded() {
				continue
			}
			mistake = diag.At(job.Pos, "%s has no winner for %s", d.options.Winners.Path, job.Name)
		} else if candidate, found := space.find(winners[n].Params); !found {
			mistake = diag.At(job.Pos, "the winner for %s in %s is not a candidate of the matrix", job.Name, d.options.Winners.Path)
		} else {
			job, _ = space.Candidate(candidate) // one that is now excluded says so, as a skipped job
		}
		if mistake != nil {
			job.Err = job.Quote(mistake.WithHint("run `gpujob tune --save` again")).Err()
		}
		job.tuned, jobs = true, append(jobs, job)
	}
	return jobs
}

func (s *Space) isExcluded() bool {
	for n := range s.Size() {
		if _, excluded := s.Candidate(n); !excluded {
			return false
		}
	}
	return true
}

func sameSetting(a, b result.Value) bool { return sameValue(a.Text, b.Text) }

// find returns the candidate that has these settings. A param that --set gives overrides them.
func (s *Space) find(wanted map[string]result.Value) (candidate int, found bool) {
	isSet := func(name string, _ result.Value) bool { _, set := s.document.options.Set[name]; return set }
	for _, axis := range s.tuned {
		names := slices.Concat(axis...).names()
		own := maps.Clone(wanted)
		maps.DeleteFunc(own, func(name string, value result.Value) bool { return !slices.Contains(names, name) || isSet(name, value) })
		at := slices.IndexFunc(axis, func(value combination) bool {
			has := settings([]combination{value})
			maps.DeleteFunc(has, isSet)
			return maps.EqualFunc(has, own, sameSetting)
		})
		if len(axis) == 1 && len(own) < len(axis[0]) { // --set has picked it, or it is a new param with no choice
			at = 0
		}
		if at < 0 {
			return 0, false
		}
		candidate = candidate*len(axis) + at
	}
	return candidate, true
}
