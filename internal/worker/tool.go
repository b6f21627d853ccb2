package worker

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-shellwords"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/result"
)

// Tool is a profiler, a checker or a debugger under which a worker runs.
type Tool struct {
	name         string
	command      []string // the worker's program follows it
	checksBounds bool

	mutex    sync.Mutex
	findings diag.List
}

// noLimit stands for no time limit.
const noLimit = 1000 * time.Hour

// NewTool reads a command as a shell would split it, and adds what the tools that gpujob knows need.
func NewTool(text string) (*Tool, error) {
	parser := shellwords.NewParser()
	command, err := parser.Parse(text)
	if err != nil || len(command) == 0 || parser.Position >= 0 {
		return nil, diag.New(diag.Job, "--under takes one command with its arguments, and %q is none", text).WithHint("put a pipe or a redirection in a script")
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, diag.New(diag.Machine, "--under cannot run %s: %v", command[0], err).WithHint("install it, or give its whole path")
	}
	t := &Tool{name: filepath.Base(command[0]), command: command}
	for n, word := range slices.Backward(command) { // it may follow another command, such as env
		t.adapt(n+1, filepath.Base(word))
	}
	return t, nil
}

// adapt completes the command for a program whose arguments begin at an index.
func (t *Tool) adapt(arguments int, program string) {
	has := func(option string) bool {
		return slices.ContainsFunc(t.command[arguments:], func(word string) bool { return word == option || strings.HasPrefix(word, option+"=") })
	}
	add := func(words ...string) { t.command = slices.Insert(slices.Clone(t.command), arguments, words...) }
	switch program {
	case "compute-sanitizer":
		t.name, t.checksBounds = program, true
		// gpujob itself asks the driver for things that may not be there.
		for _, option := range [][]string{{"--error-exitcode", "1"}, {"--report-api-errors", "no"}} {
			if !has(option[0]) {
				add(option...)
			}
		}
		if !has("--padding") && (!has("--tool") || slices.ContainsFunc(t.command, func(word string) bool { return strings.HasSuffix(word, "memcheck") })) {
			add("--padding", "4096") // or an overrun could land in the next buffer
		}
	case "gdb", "cuda-gdb", "rocgdb":
		// Kernels are loaded later, and the cpu device schedules its threads with these signals.
		t.name = program
		add("-ex", "set breakpoint pending on", "-ex", "handle SIG39 SIG40 SIGURG nostop noprint pass", "-iex", "set auto-load python-scripts off")
	case "rocprofv3":
		if t.name = program; !has("--") {
			t.command = append(t.command, "--")
		}
	}
}

// Findings returns a failure for each time that the tool has ended with a status other than 0, and forgets them.
func (t *Tool) Findings() error {
	if t == nil {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	findings := t.findings
	t.findings = nil
	return findings.Err()
}

func (t *Tool) ended(state *os.ProcessState) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if state != nil && !state.Success() {
		t.findings = append(t.findings, diag.New(diag.UnderTest, "%s failed (%s)", t.name, state).WithHint("its own output says why"))
	}
}

// liftLimits takes away a job's time limits, but for a step that must outlast its own.
func liftLimits(job *plan.Job, options *play.Options) {
	var lift func(steps []*plan.Step)
	lift = func(steps []*plan.Step) {
		for _, step := range steps {
			if step.Fails != nil && step.Fails.Cause == result.CodeTimeout {
				continue
			}
			if step.Timeout = noLimit; step.For != nil {
				lift(step.For.Steps)
			}
		}
	}
	lift(job.Steps)
	options.Stepwise = true
}
