package play

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/verify"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// takeWarnings collects what the devices noticed during a step. An overflow is the likely cause of a failure that follows it.
func (r *run) takeWarnings(s *Step, report *result.Step, err error) {
	for _, on := range r.targets {
		warner, ok := on.device.(device.Warner)
		if !ok {
			continue
		}
		if clue := warner.TakeClue(); clue != "" && s.failedACheck() {
			note(report, "a possible cause: "+clue)
		}
		for _, warning := range diag.All(diag.Place(warner.TakeWarnings().Err(), s.Pos)) {
			r.end.Warnings = append(r.end.Warnings, warning)
			if warning.Code == result.CodeSignedOverflow && (err != nil || report.Status == result.Failed) {
				note(report, "the likely cause is at "+warning.Pos.String()+": "+warning.Message)
			}
		}
	}
}

// failUnderStrict lists the warnings that --strict makes failures.
var failUnderStrict = []result.Code{result.CodeExpectsNaN, result.CodeWideTolerance, result.CodeOtherCompiler}

// warn keeps warnings for the job's report, and returns those that are failures instead.
func (r *run) warn(warnings ...*diag.Error) (failures diag.List) {
	for _, warning := range warnings {
		isKnown := slices.ContainsFunc(r.end.Warnings, func(other *diag.Error) bool { return *other == *warning })
		if r.options.Strict && slices.Contains(failUnderStrict, warning.Code) {
			failure := *warning
			failure.Class, failure.Message = diag.UnderTest, "--strict: "+warning.Message
			failures = append(failures, &failure)
		} else if !isKnown {
			r.end.Warnings = append(r.end.Warnings, warning)
		}
	}
	return failures
}

// concludeEvidence warns of each rule of s, or of a step inside it, that passed too easily on every pass.
func (r *run) concludeEvidence(s, top *Step) {
	for n, rule := range s.Verify {
		if doubt := verify.Doubt(rule, s.evidence[n]); doubt != nil && !top.failedACheck() {
			top.Warn(doubt)
		}
	}
	for _, inner := range s.inner {
		r.concludeEvidence(inner, top)
	}
}

func (s *Step) failedACheck() bool {
	return slices.ContainsFunc(s.report.Checks, func(c result.Check) bool { return c.Status == result.Failed })
}

// warnOfChangedInputs is for a step with no action, whose formulas see the inputs as the launches before it left them.
func (r *run) warnOfChangedInputs(s *Step) error {
	if s.hasAction() || !r.uncheckedLaunch || s.failedACheck() {
		return nil
	}
	for _, read := range s.checkReads {
		a := r.arrays[read.Array]
		if a.Init == nil || a.storage == nil || a.given == nil || a.Module != "" {
			continue
		}
		changed, err := contents.Differences(s.checkInputs.Arrays[a.Name], a.given)
		if err != nil {
			return err
		}
		if changed.Count > 0 {
			a.given = nil
			s.Warn(diag.At(read.Pos, "the expected values read %s, which a launch has changed and nothing has checked", a.Name).
				WithCode(result.CodeChangedInput).
				WithHint("put `verify` in the launch's own step, where %s means its contents before the launch; or check %[1]s first", a.Name))
		}
	}
	return nil
}
