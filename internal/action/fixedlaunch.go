package action

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// complete takes what a launch leaves out from its module, which is nil if unknown, or else reports it as missing.
func (l *Launch) complete(r *planner.Reader, entry yamldoc.Entry, module *plan.Module) {
	if !r.MayFixLaunch(module) {
		if entry.Value.Get("kernel") == nil {
			r.Needs(entry, "`kernel`", "for example, kernel: saxpy")
		}
		if entry.Value.Get("block") == nil {
			r.Needs(entry, "`block`", "for example, block: 256")
		}
	} else if module != nil && module.Fixed != nil && !r.Unreachable() {
		l.takeFixed(r, entry.Value, module.Fixed)
	}
}

func (l *Launch) takeFixed(r *planner.Reader, n *yamldoc.Node, fixed *plan.FixedLaunch) {
	if n.Get("kernel") == nil {
		l.Kernel = plan.Name{Text: fixed.Kernel, Pos: l.Pos}
	}
	l.Block = l.fixedNumbers(r, n.Find("block"), l.Block, []int64{fixed.Threads})
	l.Shared = l.fixedNumbers(r, n.Find("shared"), []*plan.Formula{l.Shared}, []int64{fixed.Shared})[0]
	l.Cluster, l.GridInClusters = l.fixedNumbers(r, n.Find("cluster"), l.Cluster, fixed.Cluster), true
	r.CheckTilings(l.Args, fixed.TensorMaps)
	needs := func(feature device.Feature, what string) {
		if r.Uses(feature, l.Pos); l.Via != device.ViaParams && n.Get("via") != nil {
			r.Fail(n.Get("via").Pos(), "%s was compiled for %s, so it cannot go with `via: %s`", fixed.Kernel, what, l.Via)
		}
	}
	if fixed.Cluster != nil {
		needs(device.Clusters, "clusters")
	}
	if fixed.Cooperative {
		if given := n.Get("cooperative"); given != nil && !l.Cooperative {
			r.Fail(given.Pos(), "%s was compiled for a cooperative launch", fixed.Kernel).Hint("leave `cooperative` out: the module gives it")
		}
		l.Cooperative = true
		needs(device.Cooperative, "a cooperative launch")
	}
}

// fixedNumbers returns the module's numbers for a key, and reports any others that the job gives. An axis left out is 1.
func (l *Launch) fixedNumbers(r *planner.Reader, entry yamldoc.Entry, given []*plan.Formula, fixed []int64) []*plan.Formula {
	if entry.Key != nil && !slices.Contains(given, nil) && !areKnownAs(r, given, fixed) {
		compiled := fmt.Sprintf("`%s: %s`", entry.Key.Text, strings.ReplaceAll(fmt.Sprint(fixed), " ", ", "))
		if len(fixed) == 0 {
			compiled = "no `" + entry.Key.Text + "`"
		} else if len(fixed) == 1 {
			compiled = fmt.Sprintf("`%s: %d`", entry.Key.Text, fixed[0])
		}
		r.Fail(entry.Value.Pos(), "Triton compiled the kernel for %s, and it can have no other", compiled).
			Hint("leave `%s` out: the module gives it", entry.Key.Text)
	}
	var numbers []*plan.Formula
	for _, number := range fixed {
		numbers = append(numbers, planner.Constant(dtype.Int(number), l.Pos))
	}
	return numbers
}

func areKnownAs(r *planner.Reader, formulas []*plan.Formula, numbers []int64) bool {
	for axis := range max(len(formulas), len(numbers)) {
		got, want := 1.0, 1.0
		if axis < len(formulas) {
			value, isKnown := r.Known(formulas[axis])
			if !isKnown {
				return false
			}
			got = value.Float()
		}
		if axis < len(numbers) {
			want = float64(numbers[axis])
		}
		if got != want {
			return false
		}
	}
	return true
}
