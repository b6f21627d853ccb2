package planner

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// location returns a path of the job as it leads from the working directory.
func (r *paramReader) location(n *node) (plan.Name, bool) {
	name, ok := r.Name(n)
	if ok && !filepath.IsAbs(name.Text) {
		name.Text = filepath.Join(filepath.Dir(r.path), name.Text)
	}
	return name, ok
}

// mayLackFiles reports whether input files are left for the real device to check: a job with `requires` may keep them
// only where it runs.
func (r *paramReader) mayLackFiles() bool {
	if r.standIn && r.root.Get("requires") != nil {
		r.deviceUses++
		return true
	}
	return false
}

func (r *paramReader) fileMistake(err error, at *node) {
	if !r.mayLackFiles() {
		r.add(diag.Place(err, at.Pos()))
	}
}

// Folder is the job file's folder.
func (r *paramReader) Folder() string { return filepath.Dir(r.path) }

// CheckWritable reports a path whose ending is not that of a file which gpujob can write.
func (r *paramReader) CheckWritable(path plan.Name, what string) {
	if !slices.Contains([]string{".npy", ".bin", ".raw"}, strings.ToLower(filepath.Ext(path.Text))) {
		r.Fail(path.Pos, "%s needs a name that ends in .npy or .bin, not %q", what, filepath.Base(path.Text))
	}
}
