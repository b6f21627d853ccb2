package play

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// actAndFail plays an action that must fail for a cause after which the job can go on.
func (r *run) actAndFail(s *Step) error {
	err := s.action.Run()
	if err != nil && diag.All(err)[0].Code != s.Fails.Cause {
		return err
	}
	if fault := r.synchronise(); fault != nil {
		return fault
	}
	r.board.enter(s.depth, s.index)
	if first := s.report.Problems; err == nil && len(first) > 0 && first[0].Code == s.Fails.Cause {
		err = errorOf(first)
		s.report.Status, s.report.Message, s.report.Problems = result.Passed, "", nil
	}
	s.CountAsCheck()
	if remark, unmet := meet(s.Fails, err, ""); unmet != nil {
		s.Fail(unmet)
	} else {
		s.Note(remark)
	}
	return nil
}

func errorOf(problems []result.Problem) error {
	var all diag.List
	for _, p := range problems {
		problem := &diag.Error{Class: diag.Machine, Code: p.Code, Message: p.Message, Hint: p.Hint}
		switch p.ExitStatus {
		case result.ExitFailed:
			problem.Class = diag.UnderTest
		case result.ExitBadJob:
			problem.Class = diag.Job
		}
		all = append(all, problem)
	}
	return all.Err()
}

// meet holds an action's error, which may be nil, to what it must be. A mistake in the job or the machine's trouble is returned as it is.
func meet(fails *plan.Fails, err error, output string) (remark string, unmet error) {
	failure := func(format string, args ...any) error {
		return diag.Place(diag.New(diag.UnderTest, format, args...), fails.Pos)
	}
	if err == nil {
		return "", failure("it must fail with %s, and did not fail", fails.Cause)
	}
	first, said := diag.All(err)[0], output
	for _, problem := range diag.All(err) {
		said += "\n" + problem.Message + "\n" + problem.Hint
	}
	switch hasCause := first.Class == diag.UnderTest || first.Code == result.CodeRefused || first.Code == result.CodeCompile; {
	case !hasCause:
		return "", err
	case first.Code != fails.Cause:
		return "", failure("it must fail with %s, and failed with %s: %s", fails.Cause, cmp.Or(first.Code, "another cause"), first.Message)
	case !regexp.MustCompile("(?m)" + fails.Says).MatchString(said):
		return "", failure("it failed with %s, but did not say %s: %s", fails.Cause, fails.Says, first.Message)
	}
	return "failed as it must: " + first.Message, nil
}

// JudgeEnded applies what only the player's owner can: it sees a step's output, and a fault that ends the player. It reports
// whether the step had either to check.
func JudgeEnded(step *plan.Step, report *result.Step) (checked bool) {
	if report.Status == result.Skipped {
		return false
	}
	if step.Fails != nil && step.Fails.RuinsDevice() && (report.Status == result.Passed || report.Problems != nil) {
		checked = true
		err := errorOf(report.Problems)
		switch remark, unmet := meet(step.Fails, err, report.Output); {
		case unmet == nil:
			report.Status, report.Message, report.Within, report.Problems = result.Passed, "", "", nil
			note(report, remark)
		case diag.ClassOf(unmet) == diag.UnderTest:
			causes := slices.DeleteFunc(report.Problems, func(p result.Problem) bool { return p.ExitStatus != result.ExitFailed })
			report.Status, report.Problems = result.Passed, nil
			record(report, unmet)
			report.Problems = append(report.Problems, causes...)
		}
	}
	if step.Prints == nil || report.Status == result.Error {
		return checked
	}
	if step.For != nil && report.Status == result.Failed { // the loop may have ended before it had printed all
		return true
	}
	if difference := misprint(step.Prints, report.Output); difference != "" {
		record(report, diag.Place(diag.New(diag.UnderTest, "%s", difference), step.Prints.Pos))
	}
	return true
}

// misprint says how an output differs from what it must be, or is empty.
func misprint(prints *plan.Prints, output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	switch {
	case prints.Pattern != "":
		pattern := regexp.MustCompile(prints.Pattern)
		count := len(slices.DeleteFunc(lines, func(line string) bool { return !pattern.MatchString(line) }))
		if prints.Count < 0 && count == 0 {
			return "no line of the output matches " + prints.Pattern
		} else if prints.Count >= 0 && int64(count) != prints.Count {
			return fmt.Sprintf("%s of the output %s %s, and %d must", english.Plural(count, "line", ""), english.PluralWord(count, "matches", "match"), prints.Pattern, prints.Count)
		}
	case prints.Lines != nil:
		return compareLines(lines, prints.Lines)
	case output == prints.Text+"\n":
		return "the output ends with a line break, which `prints` lacks"
	case output != prints.Text:
		return fmt.Sprintf("the output is %.200q, and must be %.200q", output, prints.Text)
	}
	return ""
}

func compareLines(printed, wanted []string) string {
	counts := map[string][2]int{}
	for side, lines := range [][]string{printed, wanted} {
		for _, line := range lines {
			count := counts[line]
			count[side]++
			counts[line] = count
		}
	}
	for _, line := range slices.Concat(wanted, printed) {
		if count := counts[line]; count[0] != count[1] {
			return fmt.Sprintf("the line %.200q was printed %s, and must be %s", line, english.Plural(count[0], "time", ""), english.Plural(count[1], "time", ""))
		}
	}
	return ""
}
