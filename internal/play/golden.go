package play

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/verify"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// golden is a file that --update writes if the rest of the job passes.
type golden struct {
	path  string
	array *contents.Array
}

// judge runs a check, unless --update is to write its golden file.
func (r *run) judge(c *check, in *verify.Inputs) (result.Check, error) {
	if file := c.rule.Golden(); file != nil {
		if r.options.Update {
			return r.keepGolden(c.rule, in.Actual)
		}
		if _, err := os.Stat(file.Path); errors.Is(err, fs.ErrNotExist) {
			return result.Check{}, diag.At(c.rule.Equals.Pos, "the golden file %s does not exist", file.Path).
				WithHint("`gpujob run --update` writes it from what the device produces")
		}
	}
	return c.Run(in)
}

// keepGolden stands in for a golden rule's check under --update.
func (r *run) keepGolden(rule *plan.Rule, actual *contents.Array) (result.Check, error) {
	path, count := rule.Golden().Path, actual.Shape.Count()
	verdict := result.Check{
		Array: rule.Array.Text, Line: rule.Array.Pos.Line, Shape: actual.Shape, Status: result.Passed, Checked: count,
		Summary: "taken as the golden " + path,
	}
	held, err := hold(actual)
	if err != nil {
		return verdict, err
	}
	if verdict.NeverWritten, err = verify.Unwritten(held); err != nil {
		return verdict, err
	}
	if verdict.NeverWritten > 0 {
		verdict.Status, verdict.Mismatches = result.Failed, verdict.NeverWritten
		verdict.Summary = fmt.Sprintf("%d of %d never written, so no golden file is updated", verdict.NeverWritten, count)
		return verdict, nil
	}
	if r.prover.dryRun {
		return verdict, nil
	}
	earlier := slices.IndexFunc(r.goldens, func(g golden) bool { return g.path == path })
	if earlier < 0 {
		r.goldens = append(r.goldens, golden{path, held})
	} else if !sameContents(r.goldens[earlier].array, held) {
		return verdict, diag.New(diag.Job, "%s would have to hold different contents in different passes of the loop", path)
	}
	return verdict, nil
}

func (r *run) updateGoldens() error {
	if r.failed {
		return nil
	}
	r.begin(Checking)
	for _, g := range r.goldens {
		// A file that cannot be read is replaced like one that differs.
		if old, err := arrayfile.Open(g.path, "", g.array.Type); err == nil &&
			arrayfile.Fit(g.path, old, g.array.Shape) == nil && sameContents(old, g.array) {
			continue
		}
		if err := arrayfile.Save(g.path, g.array); err != nil {
			return err
		}
		r.end.Updated = append(r.end.Updated, g.path)
	}
	return nil
}

func sameContents(a, b *contents.Array) bool {
	first, errFirst := a.Whole()
	second, errSecond := b.Whole()
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}
