package play

import (
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// Activity is what a player is busy with. It decides whose fault a crash or a time-out is.
type Activity uint64

// The activities.
const (
	Idle Activity = iota
	Opening
	Compiling
	Filling
	Checking
	Executing
	Launching
	Calling
	Looping // launching or calling, with less of a loop's time left than of the step's own
)

func (a Activity) String() string {
	return [...]string{
		"waiting for work", "opening the device", "compiling", "filling arrays", "checking", "running the exec command",
		"running the kernel", "running the library", "running the loop",
	}[a]
}

// TimedOut is the error for an activity that has gone on beyond its limit.
func (a Activity) TimedOut(limit time.Duration) *diag.Error {
	switch a {
	case Launching, Calling:
		return diag.New(diag.UnderTest, "timed out after %s %s", limit, a).WithCode(result.CodeTimeout).
			WithHint("if it needs longer, give the step or the job a timeout")
	case Looping:
		return diag.New(diag.UnderTest, "timed out: the loop went on beyond its time limit").WithCode(result.CodeTimeout).
			WithHint("if it needs longer, give the loop a timeout")
	}
	setting := "--host-timeout"
	if a == Executing {
		setting = "the step's timeout, or else --host-timeout,"
	}
	return diag.New(diag.Machine, "timed out after %s %s", limit, a).WithCode(result.CodeTimeout).WithHint("%s sets this limit", setting)
}

// BoardSize has room for more nested loops than a job may have.
const BoardSize = 4096

// Board is memory in which a player shows what it is doing. The player's owner maps it too, and so can enforce time
// limits, and tell where a crash happened, with no message for each launch.
type Board []byte

// The board's words. A level is a step's index among its siblings, then the loop variable's value if it is a loop.
const (
	wordSequence = iota
	wordActivity
	wordLimit
	wordQueued
	wordDepth
	wordLevels
)

func (b Board) set(word int, value int64) { binary.LittleEndian.PutUint64(b[8*word:], uint64(value)) }
func (b Board) get(word int) int64        { return int64(binary.LittleEndian.Uint64(b[8*word:])) }

// Begin shows a new activity, which may last for limit.
func (b Board) Begin(activity Activity, limit time.Duration) {
	b.set(wordSequence, b.get(wordSequence)+1)
	b.set(wordActivity, int64(activity))
	b.set(wordLimit, int64(limit))
}

// Current returns the activity, its limit, and a number that changes whenever another begins.
func (b Board) Current() (activity Activity, limit time.Duration, sequence int64) {
	// A stray write by a kernel on cpu may have hit the board.
	return min(Activity(b.get(wordActivity)), Looping), time.Duration(b.get(wordLimit)), b.get(wordSequence)
}

// Queued reports whether launches of earlier passes are still running, so that a fault may belong to any of them.
func (b Board) Queued() bool { return b.get(wordQueued) != 0 }

func (b Board) enter(depth, index int) {
	b.set(wordLevels+2*depth, int64(index))
	b.set(wordDepth, int64(depth+1))
}

func (b Board) setPass(depth int, value int64) { b.set(wordLevels+2*depth+1, value) }

// IsPlaying reports whether the job's nth top-level step has begun and no later one has.
func (b Board) IsPlaying(n int) bool { return b.get(wordDepth) > 0 && b.get(wordLevels) == int64(n) }

// Blame completes the report of the top-level step being played: it adds err, which may be nil, at the innermost step,
// and says in which pass of a loop a failure happened.
func (b Board) Blame(job *plan.Job, report *result.Step, err error) {
	var passes []string
	innermost := job.Steps[b.get(wordLevels)]
	for depth := 1; depth < int(b.get(wordDepth)) && innermost.For != nil; depth++ {
		index := b.get(wordLevels + 2*depth)
		if index < 0 || index >= int64(len(innermost.For.Steps)) {
			break
		}
		passes = append(passes, fmt.Sprintf("%s = %d", innermost.For.Variable, b.get(wordLevels+2*depth-1)))
		innermost = innermost.For.Steps[index]
	}
	if err != nil {
		record(report, diag.Place(err, innermost.Pos))
	}
	if report.Status != result.Passed && passes != nil {
		report.Within = fmt.Sprintf("in the pass with %s, at the step %q (line %d)",
			strings.Join(passes, ", "), innermost.Name, innermost.Pos.Line)
		report.Message = report.Within + ": " + report.Message
	}
}
