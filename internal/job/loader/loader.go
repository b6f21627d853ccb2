// Package loader reads job files, checks them against the schema and by meaning, and makes their plans.
package loader

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// mostJobs bounds what the matrices of one file's documents add up to.
const mostJobs = 100_000

// Options changes the jobs that are loaded.
type Options struct {
	Set map[string]string // overrides params, in the jobs that have them
	// Unexpanded gives one job, with a Space, for each combination of the params that are not tuned.
	Unexpanded bool
	// Winners, if it is not nil, leaves of each job that it names only the candidates that won.
	Winners *Winners
}

// File is a loaded job file.
type File struct {
	// Jobs has one entry for each document and combination, in order. A document that is wrong before its matrix can
	// be expanded is one job with an Err, and so is a file that cannot be read or parsed.
	Jobs []*Job
	// NotJobs says that the file parses, and that no document has steps, buffers or modules. Jobs then holds the
	// error to report if the file was asked for by name.
	NotJobs bool
}

// Load reads a file. It may be called by several goroutines.
func Load(path string, options Options) *File { return load(path, yamldoc.Read(path), options) }

// Parse is Load for a file's contents. Its path is used in messages, and to find the files that it names.
func Parse(path string, text []byte, options Options) *File {
	return load(path, yamldoc.Parse(path, text), options)
}

func load(path string, source *yamldoc.File, options Options) *File {
	whole := &document{source: source, path: path}
	if source.Err != nil {
		return &File{Jobs: []*Job{whole.refused(source.Err)}}
	}
	if !slices.ContainsFunc(source.Documents, looksLikeJob) {
		return &File{Jobs: []*Job{whole.refused(notAJob(path, source))}, NotJobs: !source.Mended}
	}
	file := &File{}
	named := map[string]diag.Pos{}
	for _, parsed := range source.Documents {
		if parsed.Root.Is(yamldoc.Mapping) && len(parsed.Root.Entries) == 0 && len(parsed.Mistakes) == 0 {
			continue // a home for anchors
		}
		d := &document{source: source, path: path, root: parsed.Root, mistakes: parsed.Mistakes, options: options}
		jobs := d.jobs()
		refuseRepeatedNames(jobs, named)
		file.Jobs = append(file.Jobs, jobs...)
		if len(file.Jobs) > mostJobs {
			return &File{Jobs: []*Job{whole.refused(diag.At(parsed.Root.Pos(), "the file has more than the limit of 100,000 jobs"))}}
		}
	}
	return file
}

func looksLikeJob(parsed yamldoc.Document) bool {
	return parsed.Root.Get("steps") != nil || parsed.Root.Get("buffers") != nil || parsed.Root.Get("modules") != nil
}

func notAJob(path string, source *yamldoc.File) error {
	var mistakes diag.List
	pos := diag.Pos{File: path, Line: 1, Column: 1}
	if len(source.Documents) > 0 {
		pos, mistakes = source.Documents[0].Root.Pos(), source.Documents[0].Mistakes
	}
	return append(mistakes, diag.At(pos, "this is not a job: it has no `steps`, `buffers` or `modules`").
		WithHint("`gpujob init SOURCE` writes a job to start from")).Err()
}

// refuseRepeatedNames holds one document's jobs against the names of earlier documents, and adds theirs.
func refuseRepeatedNames(jobs []*Job, named map[string]diag.Pos) {
	for _, job := range jobs {
		first, taken := named[job.Family]
		if !taken {
			named[job.Family] = job.Pos
		} else if first != job.Pos {
			pos := job.Pos
			if name := job.document.root.Get("name"); name != nil {
				pos = name.Pos()
			}
			repeat := diag.At(pos, "the job on line %d has the same name, %q", first.Line, job.Family).
				WithHint("give each job in a file its own `name`")
			job.Err = job.Quote(append(diag.All(job.Err), repeat)).Err()
		}
	}
}

// UnknownSets returns an error for each name in set that none of the jobs has.
func UnknownSets(set map[string]string, jobs []*Job) error {
	known := map[string]bool{}
	var names []string
	for _, job := range jobs {
		if job.Params == nil {
			return nil // it may be this job's, whose own mistakes come first
		}
		for _, name := range job.Params {
			if !known[name] {
				known[name], names = true, append(names, name)
			}
		}
	}
	var unknown diag.List
	for name := range set {
		if !known[name] {
			unknown = append(unknown, diag.New(diag.Job, "cannot set %q: no job has such a param", name).
				WithHint("%s", diag.Suggest(name, "params", names)))
		}
	}
	slices.SortFunc(unknown, func(a, b *diag.Error) int { return strings.Compare(a.Message, b.Message) })
	return unknown.Err()
}

func stem(path string) string {
	base := filepath.Base(path)
	return strings.TrimSuffix(base, filepath.Ext(base))
}
