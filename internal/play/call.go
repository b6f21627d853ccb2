package play

import (
	"cmp"
	"fmt"

	"github.com/gpujob/gpujob/internal/diag"
)

func (r *run) playCall(s *step) error {
	if r.prover.rehearsing {
		return nil
	}
	args, expected, err := s.call.Evaluate(&s.actionInputs)
	if err = cmp.Or(err, r.settle()); err != nil {
		return err
	}
	if err := r.openLibrary(s); err != nil {
		return err
	}
	library, function := s.module.library, s.Call.Function
	if !library.Has(function.Text) {
		return diag.At(function.Pos, "the library %s has no function %q", s.module.Name, function.Text).
			WithHint(`a function must be declared extern "C" to be called`)
	}
	r.timer.record(false, func() error {
		_, err := library.Call(function.Text, args)
		return err
	})
	r.epoch++
	r.end.Checked = true
	deadline := r.beginRunning(Calling, s)
	returned, err := library.Call(function.Text, args)
	if err != nil && diag.ClassOf(err) == diag.UnderTest && r.queue.Wait() == nil {
		record(&s.report, diag.Place(err, s.Pos)) // a pending error that left the device sound
	} else if err != nil {
		return err
	}
	if err := deadline.check(); err != nil {
		return err
	}
	outcome := fmt.Sprintf("%s returned %d", function.Text, returned)
	switch {
	case s.Call.Returns == nil:
	case returned == expected:
		note(&s.report, outcome)
	default:
		record(&s.report, diag.Place(diag.New(diag.UnderTest, "%s, and must return %d", outcome, expected), function.Pos))
	}
	return nil
}

func (r *run) openLibrary(s *step) error {
	if s.module.library != nil {
		return nil
	}
	image, _ := s.module.image() // steps are played only once every build has succeeded
	r.end.Spent = true           // a library may change anything in the process
	r.beginRunning(Calling, s)   // its constructors are code under test
	library, err := r.device.OpenLibrary(image)
	if err != nil {
		return diag.Place(err, s.module.Pos)
	}
	s.module.library = library
	return nil
}
