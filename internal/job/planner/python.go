package planner

import (
	"os"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/userfile"
)

// checkOutsideKeys holds the keys that go with `file` or `python` to those.
func (r *arrayReader) checkOutsideKeys(mapping *node) {
	if mapping.Get("python") == nil {
		r.onlyBeside(mapping, "key", "file")
	}
	r.onlyBeside(mapping, "args", "python")
	r.onlyBeside(mapping, "as", "python")
}

// pythonValues reads a mapping's `python`, `args`, `as` and `key`. It runs nothing.
func (r *arrayReader) pythonValues(mapping *node) *plan.Values {
	written, incomplete := mapping.Get("python"), r.incomplete
	function := &plan.Python{Folder: r.Folder()}
	as, isKnown := r.Choice(mapping.Find("as"), "numpy", "torch")
	function.Torch = as == "torch"
	function.Key, _ = r.Text(mapping.Get("key"))
	if list := mapping.Get("args"); r.Is(list, yamldoc.List) {
		for _, item := range list.Items {
			function.Args = append(function.Args, r.Formula(item))
		}
	}
	located, ok := r.location(written)
	colon := strings.LastIndex(located.Text, ":")
	if ok && (colon <= 0 || colon == len(located.Text)-1 || strings.Contains(located.Text[colon:], "/")) {
		r.Fail(located.Pos, "`python` names a file and a function in it").Hint(`for example, python: "reference.py:softmax"`)
		ok = false
	}
	if !ok || !isKnown || mapping.Damaged || r.incomplete != incomplete {
		r.incomplete++
		return nil
	}
	function.Path, function.Function = located.Text[:colon], located.Text[colon+1:]
	if info, err := os.Stat(function.Path); err != nil && !r.dormant {
		r.fileMistake(diag.New(diag.Job, "%s: %v", function.Path, userfile.Cause(err)), written)
	} else if err == nil && !info.Mode().IsRegular() {
		r.Fail(located.Pos, "%s: not a regular file", function.Path)
	}
	r.job.Python = append(r.job.Python, as)
	return &plan.Values{Form: plan.FromPython, Pos: located.Pos, Python: function}
}
