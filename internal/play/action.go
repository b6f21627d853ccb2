package play

import (
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// This file is all that an action sees of the player, apart from Do and the modules and values that it names.

// Action is a plan.Action that can be played.
type Action interface {
	plan.Action
	// Compile is called when the step is first played, and again after a swap has changed the shapes in its Scope.
	Compile(*Step) (Compiled, error)
}

// Compiled is an action that is ready to run, once for each pass of any loop around it.
type Compiled struct {
	// Reads lists the arrays that the action's formulas read. The step's Inputs hold their contents when Run is called,
	// and keep them if the action's Effects say that it writes them.
	Reads []formula.Read
	// Run returns the errors that end the job. It gives a wrong result, after which the job can go on, to Step.Fail.
	Run func() error
}

// Scope is what the step's formulas may name.
func (s *Step) Scope() *formula.Scope { return s.scope }

// Inputs is what the action's formulas are evaluated with. It is the same pointer on every pass.
func (s *Step) Inputs() *fill.Inputs { return &s.actionInputs }

// Target describes the step's device.
func (s *Step) Target() *device.Info { return &s.on.info }

// On makes another of the job's devices the step's, for the length of use.
func (s *Step) On(number int, use func() error) error {
	own := s.on
	defer func() { s.on = own }()
	s.on = s.run.targets[number]
	return use()
}

// OutFolder is the folder for saved files.
func (s *Step) OutFolder() string { return s.run.options.Out }

// Buffers lists the memory of the job's buffers.
func (s *Step) Buffers() []device.Region { return s.run.regions }

// NextSeed returns a number that follows from the job's seed and from how many times code under test has run.
func (s *Step) NextSeed() uint64 { return s.run.job.Seed<<32 ^ s.run.job.Seed>>32 ^ s.run.runs }

// Moves counts the times that an array or a kernel has got another address. Addresses stay good while it stays the same.
func (s *Step) Moves() int { return s.run.moves }

// Fetch returns what the device holds in an array. It is good until the next call of Do or Store.
func (s *Step) Fetch(array string) (*contents.Array, error) { return s.run.actual(s.run.arrays[array]) }

// Store gives an array new contents, of its own type and shape.
func (s *Step) Store(array string, from *contents.Array) error {
	return s.run.store(s.run.arrays[array], from, false)
}

// Snapshot returns an array's contents in a form that nothing can change.
func (s *Step) Snapshot(array string) (*contents.Array, error) {
	return s.run.snapshot(s.run.arrays[array])
}

// IsImage reports whether an array has `memory: array`.
func (s *Step) IsImage(array string) bool { return s.run.arrays[array].Image != nil }

// Storage says where an array lies, for work that is about to read it or, if written is set, to write it.
func (s *Step) Storage(array string, written bool) (bind.Storage, error) {
	start, err := s.run.address(array)
	if err != nil {
		return bind.Storage{}, err
	}
	a := s.run.arrays[array]
	if written && !s.run.prover.dryRun {
		a.given = nil
	}
	storage := bind.Storage{Memory: a.Memory, Start: device.Pointer(start), Image: a.image, ElementSize: int64(a.Type.Size)}
	if a.on.device != s.on.device && !a.Memory.IsHosts() {
		storage.Peer = a.on.device
	}
	return storage, nil
}

// EntryPoint names the runtime's function for a copy or a fill.
func (s *Step) EntryPoint(operation *device.Operation) string {
	return s.on.device.EntryPoint(operation)
}

// Swap exchanges the memory, and so the shapes, of two buffers.
func (s *Step) Swap(pair plan.Swap) { s.run.swap(pair) }

// Note adds a remark to the step's report, once.
func (s *Step) Note(text string) { note(&s.report, text) }

// NoteEmptyRegion says that a copy or a memset has nothing to do, which leaves --prove nothing to ask of it.
func (s *Step) NoteEmptyRegion() {
	s.Note("an empty region, so no call")
	s.run.prover.metEmptyRegion = true
}

// Fail adds problems to the step's report, and lets the job go on.
func (s *Step) Fail(err error) { record(&s.report, err) }

// CountAsCheck says that the action has checked something. A job that checks nothing is skipped, and does not pass.
func (s *Step) CountAsCheck() { s.run.end.Checked, s.run.checkedSomething = true, true }

// Warn says that the step's pass may mean little.
func (s *Step) Warn(warning *diag.Error) {
	if failures := s.run.warn(warning); failures != nil {
		s.Fail(failures)
	}
}

// Launch is what a step's report and checks are told of its kernel.
type Launch interface {
	Describe() *result.Launch
}

// SetLaunch tells the step of the launch that it is making on this pass.
func (s *Step) SetLaunch(launch Launch) { s.launch = launch }
