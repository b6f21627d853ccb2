package action

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// launcher keeps a launch from one pass of a loop to the next, since packing it afresh would slow a short kernel.
type launcher struct {
	written   *Launch
	step      *play.Step
	signature *device.Signature
	bound     *bind.Launch

	kernel *play.Kernel // nil until next has been set
	moves  int          // the step's, when it was
	next   launchWork
}

func (c *launcher) run() error {
	if err := c.evaluate(); err != nil {
		return err
	}
	c.step.SetLaunch(c)
	if !c.judge() {
		return nil
	}
	return c.step.Do(play.Queued, &c.next)
}

// operations is run for a launch among others.
func (c *launcher) operations() ([]device.Operation, error) {
	if err := c.evaluate(); err != nil || !c.judge() {
		return nil, err
	}
	launch := c.next.Launch
	launch.Args = slices.Clone(launch.Args)
	return []device.Operation{{Launch: &launch}}, nil
}

// judge applies any limits, and reports whether there is anything to launch.
func (c *launcher) judge() bool {
	if c.written.AtMost != nil {
		c.judgeLimits()
	}
	c.next.Seed = c.step.NextSeed()
	return c.written.Unchecked || !slices.Contains(c.next.Grid[:], 0)
}

func (c *launcher) evaluate() error {
	s, moves := c.step, c.step.Moves()
	if c.kernel != nil && c.moves == moves {
		return c.bound.Update(&c.next.Launch, &c.kernel.Uses, s.Inputs())
	}
	kernel, err := s.Kernel(c.written.Module, c.signature)
	if err != nil {
		return err
	}
	c.next.Kernel, c.next.Buffers = kernel.Kernel, s.Buffers()
	if err := c.bound.Evaluate(&c.next.Launch, &kernel.Uses, s.Inputs()); err != nil {
		return err
	}
	c.kernel, c.moves = kernel, moves
	return nil
}

func (c *launcher) judgeLimits() {
	exceeded, unchecked := c.written.checkLimits(&c.kernel.Uses, c.step.Target())
	if exceeded != nil {
		c.step.Fail(exceeded)
	}
	for _, text := range unchecked {
		c.step.Note(text)
	}
	if len(unchecked) < len(c.written.AtMost) {
		c.step.CountAsCheck()
	}
}

func (c *launcher) Describe() *result.Launch {
	figure := func(value int64) *int64 {
		if value == device.Unknown {
			return nil
		}
		return &value
	}
	uses := c.kernel.Uses
	return &result.Launch{
		Kernel: c.written.Kernel.Text, Module: c.written.Module,
		Grid: c.next.Grid, Block: c.next.Block, DynamicSharedBytes: c.next.Shared,
		Via: string(c.next.Via), EntryPoint: c.kernel.EntryPoint(&c.next.Launch), Args: c.bound.Arguments(),
		Registers: figure(uses.Registers), SharedBytes: figure(uses.SharedBytes), LocalBytes: figure(uses.LocalBytes),
	}
}

// launchWork is a launch with its values.
type launchWork struct {
	device.Launch
	pos diag.Pos
}

func (w *launchWork) Do(queue device.Queue) error {
	if err := queue.Launch(&w.Launch); err != nil {
		return diag.Place(err, w.pos)
	}
	return nil
}

func (w *launchWork) Repeat() play.Work {
	again := *w
	again.Args = slices.Clone(w.Args)
	return &again
}
