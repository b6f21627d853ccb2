package action

import (
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/play/bind"
)

// Call runs a library's function.
type Call struct {
	Module   string
	Function plan.Name
	Args     []*plan.Argument
	Returns  *plan.Formula // nil for void
}

// Read reads `module`, `function`, `args` and `returns`.
func (c *Call) Read(r *planner.Reader, entry yamldoc.Entry) string {
	n := entry.Value
	if !r.Mapping(n) {
		return ""
	}
	c.Args = r.FunctionArguments(n.Get("args"))
	c.Function, _ = r.Name(n.Get("function"))
	if module := r.ModuleOf(entry); module != nil {
		c.Module = module.Name
		if module.Kind != plan.Library && module.Kind != "" && !r.Unreachable() {
			r.Fail(entry.Key.Pos(), "`call` needs a library, and the module %q is not one", module.Name).
				Hint("declare it with `library`, or `launch` one of its kernels")
		}
	}
	c.Returns = readReturns(r, n.Get("returns"), entry.Key.Pos())
	return c.Function.Text
}

func readReturns(r *planner.Reader, n *yamldoc.Node, call diag.Pos) *plan.Formula {
	if n == nil {
		return planner.Constant(dtype.Int(0), call)
	}
	if text, ok := r.Text(n); !ok || text == "void" {
		return nil
	}
	f := r.Formula(n)
	if value, ok := r.Known(f); ok && !dtype.I32.Holds(value) {
		r.Fail(n.Pos(), "a function returns an int, which cannot be %s", value)
	}
	return f
}

// Effects is whatever the function does. Its result is a check.
func (c *Call) Effects() plan.Effects {
	return plan.Effects{RunsCode: true, Passes: c.Args, Checks: true, Overlaps: true}
}

// Compile compiles the arguments and the expected result.
func (c *Call) Compile(s *play.Step) (play.Compiled, error) {
	bound, err := bind.CompileCall(c.Args, c.Returns, s.Scope())
	return play.Compiled{Reads: bound.Reads, Run: func() error {
		args, expected, err := bound.Evaluate(s.Inputs())
		if err != nil {
			return err
		}
		return s.Do(play.Call, &invocation{c, s, args, expected})
	}}, err
}

// invocation is a call with its values.
type invocation struct {
	*Call
	step     *play.Step
	args     []device.Scalar
	expected int32
}

// open is for Call work.
func (c *Call) open(s *play.Step) (device.Library, error) {
	library, err := s.Library(c.Module)
	if err == nil && !library.Has(c.Function.Text) {
		err = diag.At(c.Function.Pos, "the library %s has no function %q", c.Module, c.Function.Text).
			WithHint(`a function must be declared extern "C" to be called`)
	}
	return library, err
}

func (c *invocation) Do(queue device.Queue) error {
	library, err := c.open(c.step)
	if err != nil {
		return err
	}
	returned, err := library.Call(c.Function.Text, c.args)
	if err != nil {
		if diag.ClassOf(err) != diag.UnderTest || queue.Wait() != nil {
			return err
		}
		c.step.Fail(diag.Place(err, c.step.Pos)) // a pending error that left the device sound
	}
	c.judge(returned)
	return nil
}

func (c *invocation) judge(returned int32) {
	c.step.CountAsCheck()
	outcome := fmt.Sprintf("%s returned %d", c.Function.Text, returned)
	switch {
	case c.Returns == nil:
	case returned == c.expected:
		c.step.Note(outcome)
	default:
		c.step.Fail(diag.Place(diag.New(diag.UnderTest, "%s, and must return %d", outcome, c.expected), c.Function.Pos))
	}
}

// on returns the arguments with a queue's handle for `stream`, which is otherwise the null stream.
func (c *invocation) on(queue device.Queue) []device.Scalar {
	args := slices.Clone(c.args)
	for n, written := range c.Args {
		if written.IsStream {
			args[n].Bits = queue.Handle()
		}
	}
	return args
}

func (c *invocation) Repeat() play.Work {
	return play.WorkFunc(func(device.Queue) error {
		library, err := c.step.Library(c.Module)
		if err != nil {
			return err
		}
		_, err = library.Call(c.Function.Text, c.args)
		return err
	})
}
