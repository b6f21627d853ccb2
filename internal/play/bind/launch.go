// Package bind fits a job's launches, calls and globals to a module: it checks them, and turns them into sizes and
// packed arguments. It knows no driver.
package bind

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Launch is a launch that fits its kernel. It belongs to one goroutine.
type Launch struct {
	Reads []formula.Read

	written     *plan.Launch
	signature   *device.Signature
	target      *device.Info
	grid, block []*number
	cluster     []*number
	shared      *number
	offsets     []*number
	arguments   []*argument
	packed      []byte
	varying     []*argument // those that a loop's variable or an array's contents can change
	assuming    []int       // the parameters that have Assumptions
	fixedSize   bool
}

// CompileLaunch checks the number, sizes and types of a launch's arguments.
func CompileLaunch(written *plan.Launch, signature *device.Signature, target *device.Info, scope *formula.Scope) (*Launch, error) {
	if err := checkCount(written, signature); err != nil {
		return nil, err
	}
	if written.Offsets != nil && len(written.Offsets) != len(written.Args) {
		return nil, diag.At(written.Pos, "the launch has %s for %s", english.Plural(len(written.Offsets), "offset", ""),
			english.Plural(len(written.Args), "argument", ""))
	}
	if signature.SyncsGrid && !written.Cooperative {
		return nil, diag.At(written.Kernel.Pos, "%s syncs the whole grid, which only a cooperative launch can", written.Kernel.Text).
			WithHint("add `cooperative: true`; `grid: resident` gives as many blocks as that allows")
	}
	c := compiler{scope: scopeWith(scope, plan.Best, written.UsesBest)}
	block := c.numbers(written.Block, "the block")
	c.scope = scopeWith(scope, plan.Resident, written.UsesResident)
	l := &Launch{
		written: written, signature: signature, target: target,
		grid: c.numbers(written.Grid, "the grid"), block: block,
		shared: c.number(written.Shared, "shared"), offsets: c.numbers(written.Offsets, "the offset"), cluster: c.numbers(written.Cluster, "the cluster"),
	}
	size := 0
	for _, param := range signature.Params {
		size = max(size, param.Offset+param.Size)
	}
	for n, param := range signature.Given() {
		a := c.argument(written.Args[n])
		c.problems.Add(l.parameter(n).accept(a))
		l.arguments = append(l.arguments, a)
		if param.Assumes != (device.Assumptions{}) {
			l.assuming = append(l.assuming, n)
		}
		if a.number == nil || !a.number.isConstant {
			l.varying = append(l.varying, a)
		}
	}
	l.packed, l.Reads = make([]byte, size), c.reads
	l.fixedSize = allConstant(l.grid...) && allConstant(l.block...) && allConstant(l.cluster...) && l.shared.isConstant && !written.UsesResident && !written.UsesBest
	return l, c.problems.Err()
}

// scopeWith adds a built-in variable, if it is used.
func scopeWith(scope *formula.Scope, variable string, isUsed bool) *formula.Scope {
	if !isUsed {
		return scope
	}
	wider := *scope
	wider.Variables = append(slices.Clip(scope.Variables), variable)
	return &wider
}

func (l *Launch) parameter(n int) parameter {
	return parameter{l.signature.Params[n], l.written.Kernel.Text, n + 1}
}

// Evaluate takes a launch that has its Kernel, and sets its extents, shared memory and arguments, which last until the next call. Grid may have an
// extent of 0, and there is then nothing to launch.
func (l *Launch) Evaluate(launch *device.Launch, resources *device.Resources, in *fill.Inputs) error {
	launch.Args, launch.Via, launch.Cooperative, launch.Unchecked = l.packed, l.written.Via, l.written.Cooperative, l.written.Unchecked
	in, err := l.size(launch, resources, in)
	if err != nil {
		return err
	}
	return l.pack(l.arguments, launch.Grid, in)
}

// Update is Evaluate for a launch that it has set before, if no array has moved since.
func (l *Launch) Update(launch *device.Launch, resources *device.Resources, in *fill.Inputs) (err error) {
	if !l.fixedSize {
		if in, err = l.size(launch, resources, in); err != nil {
			return err
		}
	}
	return l.pack(l.varying, launch.Grid, in)
}

func (l *Launch) pack(arguments []*argument, grid device.Dim3, in *fill.Inputs) error {
	for n := range l.offsets {
		if err := l.checkOffset(n, in); err != nil {
			return err
		}
	}
	for _, a := range arguments {
		if err := a.pack(l.packed, in); err != nil {
			return err
		}
	}
	if l.assuming == nil {
		return nil
	}
	return l.checkAssumptions(grid, in)
}

// CheckConstants finds, before anything runs, the mistakes that Evaluate would find whatever its inputs.
func (l *Launch) CheckConstants() error {
	var problems diag.List
	var launch device.Launch
	if l.fixedSize {
		_, err := l.size(&launch, &l.signature.Resources, nil)
		problems.Add(err)
	}
	for n, offset := range l.offsets {
		if offset.isConstant {
			problems.Add(l.checkOffset(n, nil))
		}
	}
	for _, a := range l.arguments {
		problems.Add(a.pack(l.packed, nil))
	}
	if len(problems) == 0 {
		problems.Add(l.checkAssumptions(launch.Grid, nil))
	}
	return problems.Err()
}

func (l *Launch) checkOffset(n int, in *fill.Inputs) error {
	offset, err := l.offsets[n].whole(in)
	if p := l.parameter(n); err == nil && offset != int64(p.Offset) {
		return diag.At(l.offsets[n].written.Pos, "%s lies at offset %d, not %d", p, p.Offset, offset)
	}
	return err
}

// Arguments gives the arguments as they were last evaluated.
func (l *Launch) Arguments() []string { return describe(l.arguments) }
