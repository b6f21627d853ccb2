package action

import (
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// Launch runs a kernel.
type Launch struct {
	plan.Launch `msgpack:",noinline"`
	AtMost      []Limit
}

// Limit bounds one of a kernel's resources: "registers", "shared_bytes" or "local_bytes".
type Limit struct {
	Resource string
	Most     int64
	Pos      diag.Pos
}

// Read reads the keys of `launch`.
func (l *Launch) Read(r *planner.Reader, entry yamldoc.Entry) string {
	n := entry.Value
	if !r.Mapping(n) {
		return ""
	}
	l.Pos, l.ArgsPos = entry.Key.Pos(), entry.Key.Pos()
	if bench := n.Find("bench"); bench.Key != nil {
		r.Bench(bench)
	}
	l.Kernel, _ = r.Name(n.Get("kernel"))
	leastThreads := int64(1)
	if l.Unchecked = r.ExpectsRefusal(); l.Unchecked {
		leastThreads = 0
	}
	l.UsesBest = r.WithVariable(plan.Best, func() { l.Block = r.Extents(n.Find("block"), leastThreads) })
	l.UsesResident = r.WithVariable(plan.Resident, func() { l.readGrid(r, entry) })
	l.Shared = r.WholeScalar(n.Get("shared"), "`shared`", 0)
	if args := n.Find("args"); args.Key != nil {
		l.ArgsPos = args.Key.Pos()
		l.UsesResident = r.WithVariable(plan.Resident, func() { l.Args = r.KernelArguments(args.Value) }) || l.UsesResident
	}
	l.readVia(r, n)
	l.readGroups(r, n)
	for _, limit := range n.Get("at_most").Pairs() {
		most, _ := r.WholeConstant(limit.Value, "`"+limit.Key.Text+"`", 0)
		l.AtMost = append(l.AtMost, Limit{limit.Key.Text, most, limit.Value.Pos()})
	}
	module := r.ModuleOf(entry)
	if l.complete(r, entry, module); module != nil && !r.Unreachable() {
		l.use(r, module)
	}
	return l.Kernel.Text
}

func (l *Launch) readGrid(r *planner.Reader, entry yamldoc.Entry) {
	const hint = "`grid` counts blocks, and `threads` is the total"
	if grid := r.AtMostOne(entry.Value, hint, "grid", "threads"); grid.Key == nil {
		r.Needs(entry, "`grid` or `threads`", hint)
	} else {
		l.Grid, l.InThreads = r.Extents(grid, 0), grid.Key.Text == "threads"
	}
}

// readGroups reads the keys that make blocks run at the same time.
func (l *Launch) readGroups(r *planner.Reader, n *yamldoc.Node) {
	needs := func(entry yamldoc.Entry, feature device.Feature) {
		if r.Uses(feature, entry.Key.Pos()); l.Via != device.ViaParams {
			r.Fail(entry.Key.Pos(), "`%s` has a launch call of its own, so it cannot go with `via: %s`", entry.Key.Text, l.Via)
		}
	}
	if l.Cooperative = r.Flag(n.Find("cooperative"), false); l.Cooperative {
		needs(n.Find("cooperative"), device.Cooperative)
	}
	if cluster := n.Find("cluster"); cluster.Key != nil {
		l.Cluster = r.Extents(cluster, 1)
		needs(cluster, device.Clusters)
	}
}

func (l *Launch) readVia(r *planner.Reader, n *yamldoc.Node) {
	via, ok := r.Choice(n.Find("via"),
		string(device.ViaParams), string(device.ViaExtra), string(device.ViaLaunchKernel), string(device.ViaSetupArgument), string(device.ViaExt))
	l.Via = device.Via(via)
	offsets := n.Find("offsets")
	if !r.Is(offsets.Value, yamldoc.List) {
		return
	}
	l.Offsets = r.Extents(offsets, 0)
	switch {
	case !ok || n.Damaged || r.Unreachable():
	case l.Via != device.ViaExtra && l.Via != device.ViaSetupArgument:
		r.Fail(offsets.Key.Pos(), "`offsets` needs `via: extra` or `via: setup_argument`")
	case len(l.Offsets) != len(l.Args):
		r.Fail(offsets.Value.Pos(), "`offsets` needs one offset for each argument: it has %d, and `args` has %d", len(l.Offsets), len(l.Args))
	}
}

// use asks the module for the kernel.
func (l *Launch) use(r *planner.Reader, module *plan.Module) {
	if module.Kind == plan.Library {
		r.Fail(l.Pos, "the module %q is a library, which launches its own kernels", module.Name).
			Hint("`call` one of its functions, or make the file the `source` of a module")
	}
	l.Module = module.Name
	if !slices.ContainsFunc(module.Kernels, l.Kernel.SameText) {
		module.Kernels = append(module.Kernels, l.Kernel)
	}
	if !slices.Contains(module.Vias, l.Via) {
		module.Vias = append(module.Vias, l.Via)
	}
	for n, arg := range l.Args {
		askForFields(module, plan.Field{Kernel: l.Kernel.Text, Param: n}, arg)
	}
}

// mostFields bounds what the compiler is asked. A struct with more is laid out from the job alone.
const mostFields = 400

func askForFields(module *plan.Module, holder plan.Field, arg *plan.Argument) {
	for n, member := range arg.Members {
		field := holder
		field.Path = arg.MemberPath(holder.Path, n)
		if !arg.IsList && len(module.Fields) < mostFields && !slices.Contains(module.Fields, field) {
			module.Fields = append(module.Fields, field)
		}
		askForFields(module, field, member)
	}
}

// Effects is whatever the kernel does.
func (l *Launch) Effects() plan.Effects {
	return plan.Effects{RunsCode: true, Launches: true, Passes: l.Args, Checks: l.AtMost != nil}
}

// Precheck checks the launch against the kernel's parameters and the device's limits.
func (l *Launch) Precheck(known *play.Precheck) error {
	signature := known.Image(l.Module).Kernels[l.Kernel.Text]
	var problems diag.List
	if known.NoRun {
		problems, _ = l.checkLimits(&signature.Resources, known.Target)
	}
	if known.Scope != nil {
		bound, err := bind.CompileLaunch(&l.Launch, signature, known.Target, known.Scope)
		if err == nil && known.Certain {
			err = bound.CheckConstants()
		}
		problems.Add(err)
	}
	return problems.Err()
}

// checkLimits returns the limits that the kernel exceeds, and a note for each that the device has no figure for.
func (l *Launch) checkLimits(uses *device.Resources, target *device.Info) (exceeded diag.List, unchecked []string) {
	figures := map[string]int64{"registers": uses.Registers, "shared_bytes": uses.SharedBytes, "local_bytes": uses.LocalBytes}
	for _, limit := range l.AtMost {
		switch figure := figures[limit.Resource]; {
		case figure == device.Unknown:
			unchecked = append(unchecked, fmt.Sprintf("at_most %s was not checked: %s has no such figure", limit.Resource, target.ID))
		case figure > limit.Most:
			exceeded = append(exceeded, &diag.Error{Class: diag.UnderTest, Code: result.CodeAtMost, Pos: limit.Pos, Message: fmt.Sprintf(
				"%s has %s %d, and at_most allows %d", l.Kernel.Text, limit.Resource, figure, limit.Most)})
		}
	}
	return exceeded, unchecked
}

// Compile fits the arguments to the kernel's parameters.
func (l *Launch) Compile(s *play.Step) (play.Compiled, error) {
	c, err := l.compile(s)
	if err != nil {
		return play.Compiled{}, err
	}
	return play.Compiled{Reads: c.bound.Reads, Run: c.run}, nil
}

func (l *Launch) compile(s *play.Step) (*launcher, error) {
	signature := s.Image(l.Module).Kernels[l.Kernel.Text]
	bound, err := bind.CompileLaunch(&l.Launch, signature, s.Target(), s.Scope())
	if err != nil {
		return nil, err
	}
	l.warnOfAliases(s, signature.Params)
	return &launcher{written: l, step: s, signature: signature, bound: bound, next: launchWork{pos: l.Pos}}, nil
}

// IsConst reports whether the kernel takes its nth argument as a pointer to const.
func (l *Launch) IsConst(s *play.Step, nth int) bool {
	params := s.Image(l.Module).Kernels[l.Kernel.Text].Params
	if pointer := l.Args[nth].Pointer; pointer != nil && pointer.TensorMap { // it is the map that is const
		return false
	}
	return nth < len(params) && params[nth].PointsToConst()
}

func (l *Launch) warnOfAliases(s *play.Step, params []device.Param) {
	for n, arg := range l.Args {
		for k, earlier := range l.Args[:n] {
			if !params[k].Restrict || !params[n].Restrict || arg.Pointer == nil || earlier.Pointer == nil {
				continue
			}
			if name := arg.Pointer.Array; name != "" && name == earlier.Pointer.Array && (!params[k].PointsToConst() || !params[n].PointsToConst()) {
				s.Warn(diag.At(arg.Pos, "%s goes to the __restrict__ parameters %s and %s, and is written", name, params[k].Name, params[n].Name).
					WithCode(result.CodeRestrictAlias).WithHint("if they overlap, the result is undefined, and may change with the compiler"))
			}
		}
	}
}
