// Package outputs holds a run to the rules for files written, so that no file of the user's is lost.
package outputs

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/userfile"
)

// IsYAML reports whether a path has a job file's extension.
func IsYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// CheckName refuses a path that is likely to be a file of the user's, caught by a slip such as `--json jobs/*.yaml`.
func CheckName(flag, path string) error {
	sources := []string{".hip", ".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".c", ".cxx", ".hh", ".inc", ".inl", ".py"}
	for _, name := range []string{path, userfile.Resolve(path)} {
		if IsYAML(name) || slices.Contains(sources, strings.ToLower(filepath.Ext(name))) {
			return diag.New(diag.Job, "%s would write %s, which by its name is a job or a source file", flag, path).
				WithHint("%s takes the name of the file to write", flag)
		}
	}
	return nil
}

// CheckReportName is CheckName for a report, which replaces no array or module either. Check alone cannot promise that:
// a report is written even when no job could be planned.
func CheckReportName(flag, path string) error {
	data := strings.Fields(".npy .npz .safetensors .bin .raw .code .hsaco .co .ptx .cubin .fatbin .ll .bc .so")
	target := userfile.Resolve(path)
	if _, err := os.Stat(target); err == nil && slices.Contains(data, strings.ToLower(filepath.Ext(target))) {
		return diag.New(diag.Job, "%s would write %s, which by its name is an input: an array or a module", flag, path)
	}
	return CheckName(flag, path)
}

// Report is a file that the command itself writes.
type Report struct{ Flag, Path string }

// Reports lists the reports that have these paths, by their flags.
func Reports(paths map[string]string) []Report {
	var reports []Report
	for _, flag := range slices.Sorted(maps.Keys(paths)) {
		reports = append(reports, Report{flag, paths[flag]})
	}
	return reports
}

// Options is what decides which files a run writes.
type Options struct {
	Out     string
	Update  bool
	Spread  bool // a job runs on only one of the devices that it was prepared for
	Reports []Report
}

// writer is a reason for a file to be written.
type writer struct {
	task   *runner.Task // nil for a report
	name   string
	pos    diag.Pos
	path   string
	golden bool
}

// fileUses is what a run reads and writes, by resolved path.
type fileUses struct {
	resolved map[string]string
	inputs   map[string]bool // true if it is read only as a golden file
	writers  map[string][]writer
	order    []string
}

// Check works out the files that a run will write. It gives an Err to each task that breaks a rule, and returns the
// reports that do, with the reason.
func Check(options *Options, taskLists ...[]runner.Task) map[Report]error {
	uses := fileUses{resolved: map[string]string{}, inputs: map[string]bool{}, writers: map[string][]writer{}}
	for _, report := range options.Reports {
		uses.write(writer{name: report.Flag, path: report.Path})
	}
	for _, tasks := range taskLists {
		for n := range tasks {
			uses.addWrites(&tasks[n], options)
		}
	}
	if len(uses.order) == 0 {
		return nil
	}
	for _, tasks := range taskLists {
		for n := range tasks {
			uses.addInputs(&tasks[n])
		}
	}
	refused := map[Report]error{}
	for _, path := range uses.order {
		for n, w := range uses.writers[path] {
			switch err := uses.objection(path, n, options); {
			case err == nil:
			case w.task == nil:
				refused[Report{w.name, w.path}] = err
			default:
				w.task.Err = append(diag.All(w.task.Err), err).Err()
			}
		}
	}
	return refused
}

func (u *fileUses) resolve(path string) string {
	if _, known := u.resolved[path]; !known {
		u.resolved[path] = userfile.Resolve(path)
	}
	return u.resolved[path]
}

func (u *fileUses) write(w writer) {
	path := u.resolve(w.path)
	if u.writers[path] == nil {
		u.order = append(u.order, path)
	}
	u.writers[path] = append(u.writers[path], w)
}

func (u *fileUses) addWrites(task *runner.Task, options *Options) {
	if task.Plan == nil || task.Plan.Skip != "" {
		return
	}
	name := task.Job.Name + " on " + task.DeviceID
	for _, path := range plan.EffectsOf(task.Plan.Steps...).Saves {
		u.write(writer{task, name, path.Pos, filepath.Join(options.Out, path.Text), false})
	}
	for step := range plan.Walk(task.Plan.Steps) {
		for _, rule := range step.Verify {
			if golden := rule.Golden(); golden != nil && options.Update {
				u.write(writer{task, name, rule.Equals.Pos, golden.Path, true})
			}
		}
	}
}

func (u *fileUses) addInputs(task *runner.Task) {
	u.inputs[u.resolve(task.Job.Pos.File)] = false
	if task.Plan == nil {
		return
	}
	for path, golden := range task.Plan.Inputs() {
		path = u.resolve(path)
		onlyGolden, seen := u.inputs[path]
		u.inputs[path] = golden && (onlyGolden || !seen)
	}
}

// objection returns why the nth writer of a path may not write it.
func (u *fileUses) objection(path string, nth int, options *Options) *diag.Error {
	w := u.writers[path][nth]
	if onlyGolden, isInput := u.inputs[path]; isInput && (!onlyGolden || !w.golden) {
		return diag.At(w.pos, "%s would write %s, which this run reads", w.name, w.path)
	}
	if w.task == nil {
		return nil // it keeps the path, and a job that wants it too is refused
	}
	if IsYAML(path) {
		return diag.At(w.pos, "%s leads to the job file %s", w.path, path)
	}
	if inside, err := filepath.Rel(u.resolve(options.Out), path); !w.golden && (err != nil || !filepath.IsLocal(inside)) {
		return diag.At(w.pos, "%s leads outside the folder for saved files, to %s", w.path, path)
	}
	for n, other := range u.writers[path] {
		sameRun := options.Spread && other.task != nil && other.task != w.task && other.task.Job == w.task.Job
		if n != nth && !sameRun {
			return diag.At(w.pos, "%s has two writers: %s, and %s", w.path, w.name, other.name).
				WithHint("give each its own path; $job and $device tell runs apart")
		}
	}
	return nil
}
