package action

import (
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/result"
)

// Compile builds a module, which makes the compiler the thing under test.
type Compile struct{ Module plan.Module }

// Read reads the module's name.
func (c *Compile) Read(r *planner.Reader, entry yamldoc.Entry) string {
	if module := r.ModuleToBuild(entry.Value); module != nil {
		if module.Kind.IsBuilt() && !r.Unreachable() {
			r.Fail(entry.Value.Pos(), "the module %q is built already", module.Name)
		}
		c.Module = *module
		c.Module.AllKernels, c.Module.Runtime = true, !module.Offline
	}
	return c.Module.Name
}

// Effects is a check, of the module's files.
func (c *Compile) Effects() plan.Effects {
	effects := plan.Effects{Checks: true}
	for _, file := range c.Module.Files {
		effects.Opens = append(effects.Opens, file.Text)
	}
	return effects
}

// Precheck builds the module for a job that will not be played.
func (c *Compile) Precheck(known *play.Precheck) error {
	if !known.NoRun {
		return nil
	}
	return known.Build(&c.Module)
}

// Compile has no formula to compile.
func (c *Compile) Compile(s *play.Step) (play.Compiled, error) {
	return play.Compiled{Run: func() error {
		err := s.Build(&c.Module)
		if err != nil && diag.All(err)[0].Code != result.CodeCompile {
			return err
		}
		s.CountAsCheck()
		for _, problem := range diag.All(err) {
			failure := *problem
			failure.Class = diag.UnderTest
			s.Fail(&failure)
		}
		return nil
	}}, nil
}
