package loader

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

func (p *planner) launch(step *plan.Step, action yamldoc.Entry) string {
	n := action.Value
	if !p.is(n, yamldoc.Mapping) {
		p.noteAnything()
		return ""
	}
	launch := &plan.Launch{Pos: action.Key.Pos(), ArgsPos: action.Key.Pos()}
	step.Launch, step.Bench = launch, p.bench(n.Find("bench"))
	launch.Kernel, _ = p.name(n.Get("kernel"))
	launch.Block = p.extents(n.Find("block"), 1)
	grid := p.atMostOne(n, "`grid` counts blocks, and `threads` is the total", "grid", "threads")
	if grid.Key == nil {
		p.needs(action, "`grid` or `threads`", "`grid` counts blocks, and `threads` is the total")
	} else {
		launch.Grid, launch.InThreads = p.extents(grid, 0), grid.Key.Text == "threads"
	}
	launch.Shared = p.wholeScalar(n.Get("shared"), "`shared`", 0)
	if args := n.Find("args"); args.Key != nil {
		launch.ArgsPos, launch.Args = args.Key.Pos(), p.arguments(args.Value, ofKernel)
	}
	p.launchVia(launch, n)
	for _, entry := range n.Get("at_most").Pairs() {
		most, _ := p.wholeConstant(entry.Value, "`"+entry.Key.Text+"`", 0)
		launch.AtMost = append(launch.AtMost, plan.Limit{Resource: entry.Key.Text, Most: most, Pos: entry.Value.Pos()})
	}
	if m := p.moduleOf(action); m != nil && !p.dormant {
		p.useKernel(m, launch)
	}
	if p.noteRun(launch.Args); n.Damaged {
		p.noteAnything()
	}
	return launch.Kernel.Text
}

func (p *planner) extents(entry yamldoc.Entry, least int64) []*plan.Formula {
	var extents []*plan.Formula
	for _, item := range entry.Value.Elements() {
		extents = append(extents, p.wholeScalar(item, "`"+entry.Key.Text+"`", least))
	}
	return extents
}

func (p *planner) launchVia(launch *plan.Launch, n *node) {
	via, ok := p.choice(n.Find("via"),
		string(device.ViaParams), string(device.ViaExtra), string(device.ViaLaunchKernel), string(device.ViaSetupArgument))
	launch.Via = device.Via(via)
	offsets := n.Find("offsets")
	if !p.is(offsets.Value, yamldoc.List) {
		return
	}
	launch.Offsets = p.extents(offsets, 0)
	switch {
	case !ok || n.Damaged || p.dormant:
	case launch.Via != device.ViaExtra && launch.Via != device.ViaSetupArgument:
		p.fail(offsets.Key.Pos(), "`offsets` needs `via: extra` or `via: setup_argument`")
	case len(launch.Offsets) != len(launch.Args):
		p.fail(offsets.Value.Pos(), "`offsets` needs one offset for each argument: it has %d, and `args` has %d", len(launch.Offsets), len(launch.Args))
	}
}

func (p *planner) useKernel(m *module, launch *plan.Launch) {
	if m.Kind == plan.Library {
		p.fail(launch.Pos, "the module %q is a library, which launches its own kernels", m.Name).
			hint("`call` one of its functions, or make the file the `source` of a module")
	}
	launch.Module = m.Name
	if !slices.ContainsFunc(m.Kernels, hasText(launch.Kernel.Text)) {
		m.Kernels = append(m.Kernels, launch.Kernel)
	}
	if !slices.Contains(m.Vias, launch.Via) {
		m.Vias = append(m.Vias, launch.Via)
	}
}

func (p *planner) call(step *plan.Step, action yamldoc.Entry) string {
	n := action.Value
	if !p.is(n, yamldoc.Mapping) {
		p.noteAnything()
		return ""
	}
	call := &plan.Call{Args: p.arguments(n.Get("args"), ofFunction)}
	step.Call = call
	call.Function, _ = p.name(n.Get("function"))
	if m := p.moduleOf(action); m != nil {
		if call.Module = m.Name; m.Kind != plan.Library && m.Kind != "" && !p.dormant {
			p.fail(action.Key.Pos(), "`call` needs a library, and the module %q is not one", m.Name).
				hint("declare it with `library`, or `launch` one of its kernels")
		}
	}
	call.Returns = p.returns(n.Get("returns"), action.Key)
	if p.noteRun(call.Args); n.Damaged {
		p.noteAnything()
	}
	return call.Function.Text
}

// returns reads what a function must return, which is nil for void.
func (p *planner) returns(n, call *node) *plan.Formula {
	if n == nil {
		return &plan.Formula{Text: "0", Pos: call.Pos(), Expr: literal(dtype.Int(0), call.Pos())}
	}
	if text, ok := p.text(n); !ok || text == "void" {
		return nil
	}
	f := p.formula(n)
	if value, ok := p.known(f); ok && !dtype.I32.Holds(value) {
		p.fail(n.Pos(), "a function returns an int, which cannot be %s", value)
	}
	return f
}

// argumentPlace is where an argument stands, which decides the forms that it may take.
type argumentPlace uint8

const (
	ofKernel argumentPlace = iota
	ofFunction
	ofStruct
)

func (p *planner) arguments(list *node, place argumentPlace) []*plan.Argument {
	if list == nil {
		return nil
	}
	if !p.is(list, yamldoc.List) {
		p.incomplete++
	}
	var args []*plan.Argument
	for _, item := range list.Items {
		args = append(args, p.argument(item, place))
	}
	return args
}

func (p *planner) argument(n *node, place argumentPlace) *plan.Argument {
	arg := &plan.Argument{Text: n.String(), Pos: n.Pos()}
	switch {
	case n.Kind == yamldoc.Scalar || n.Kind == yamldoc.Broken:
		p.simpleArgument(arg, n, place)
	case place == ofFunction:
		p.fail(arg.Pos, "a `call` takes pointers and typed scalars, not %s", formNames[n.Kind]).hint("pass a struct in a buffer")
	case n.Kind == yamldoc.Mapping:
		for _, entry := range n.Entries {
			arg.Members = append(arg.Members, p.argument(entry.Value, ofStruct))
		}
	case place == ofKernel:
		p.fail(arg.Pos, "an argument cannot be a list").hint("a struct is a mapping, such as {x: f32(1), y: f32(2)}, and its fields may be lists")
	case len(n.Items) == 0:
		p.fail(arg.Pos, "an array field cannot be empty")
	default:
		arg.Members, arg.IsList = p.arguments(n, ofStruct), true
	}
	return arg
}

func (p *planner) simpleArgument(arg *plan.Argument, n *node, place argumentPlace) {
	f := p.formula(n)
	if f == nil {
		return
	}
	if arg.Pointer = p.pointer(f.Expr, n); arg.Pointer != nil {
		if offset, ok := p.known(arg.Pointer.Offset); ok {
			if _, isWhole := offset.Whole(); !isWhole {
				p.fail(arg.Pos, "a pointer's offset is a whole number of elements, not %s", offset)
			}
		}
		return
	}
	arg.Scalar, arg.Cast = f, castOf(f.Expr)
	if arg.Cast == dtype.Ptr {
		p.incomplete++
		if inner := f.Expr.Args[0]; inner.Op == formula.Name {
			p.unknownArray(plan.Name{Text: inner.Text, Pos: inner.Pos})
		} else {
			p.fail(arg.Pos, "ptr takes an array's name, with an offset if need be").hint("for example ptr(A), or ptr(A + 16)")
		}
		return
	}
	switch {
	case p.value(f) == nil:
		p.incomplete++
	case arg.Cast == dtype.None && place != ofKernel:
		what := map[argumentPlace]string{ofFunction: "an argument of a `call`", ofStruct: "a field of a struct argument"}[place]
		p.fail(arg.Pos, "%s needs a type", what).hint("write a cast such as i32(%s) or f32(%[1]s)", f.Text)
	case place == ofFunction && arg.Cast.IsFloat() && arg.Cast.Size() < dtype.F32.Size():
		p.fail(arg.Pos, "a `call` cannot pass %s by value", arg.Cast).hint("pass f32, or its bits as an integer")
	}
}

// bench reads the `bench` of a launch or a loop. It is nil if that is left out or false.
func (p *planner) bench(entry yamldoc.Entry) *plan.Bench {
	n := entry.Value
	if !n.Is(yamldoc.Mapping) {
		if p.is(n, yamldoc.Scalar) && p.flag(entry, false) {
			return &plan.Bench{Pos: entry.Key.Pos()}
		}
		return nil
	}
	p.onlyBeside(n, "min_bandwidth", "bytes")
	p.onlyBeside(n, "min_flops", "flops")
	return &plan.Bench{
		Pos:          entry.Key.Pos(),
		Bytes:        p.amount(n.Find("bytes"), parseSize),
		Flops:        p.amount(n.Find("flops"), parseFlops),
		MaxTime:      p.duration(n.Find("max_time")),
		MinBandwidth: p.rate(n.Find("min_bandwidth"), parseSize, "900GB/s"),
		MinFlops:     p.rate(n.Find("min_flops"), parseFlops, "10TFLOP/s"),
	}
}

// amount reads a formula, or a number with its unit.
func (p *planner) amount(entry yamldoc.Entry, parse func(string) (float64, bool)) *plan.Formula {
	text, ok := p.text(entry.Value)
	if !ok {
		return nil
	}
	pos := entry.Value.Pos()
	if value, hasUnit := parse(text); hasUnit && value >= 0 {
		return &plan.Formula{Text: text, Pos: pos, Expr: literal(dtype.Float(value), pos)}
	}
	f := p.formula(entry.Value)
	if value, ok := p.known(f); ok && !(value.Float() >= 0) {
		p.fail(pos, "`%s` must be 0 or more, not %s", entry.Key.Text, value)
	}
	return f
}
