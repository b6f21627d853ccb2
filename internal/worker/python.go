package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/gpujob/gpujob/internal/array/python"
)

// Python is the interpreter that all the workers of a run share. It starts when it is first needed, and again after it has ended.
// The zero value is ready for use.
type Python struct {
	mutex   sync.Mutex
	process *interpreter
}

// Prepare starts the interpreter, and has it import some modules while the caller goes on.
func (p *Python) Prepare(modules []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.process == nil {
		p.process, _ = startInterpreter(modules) // the first call tries again, and reports the error
	}
}

// Close ends the interpreter and whatever it started.
func (p *Python) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.end()
}

func (p *Python) end() (output string) {
	if p.process != nil {
		output = p.process.kill()
	}
	p.process = nil
	return output
}

func interpreterName() string { return cmp.Or(os.Getenv("GPUJOB_PYTHON"), "python3") }

func cannotStart(why string) *python.Answer {
	return &python.Answer{Problem: &python.Problem{
		Message: "needs Python, and " + why, Machine: true, Hint: "install Python 3.8 or later with NumPy, or name one in GPUJOB_PYTHON",
	}}
}

// call returns the answer to a request, and what was printed meanwhile.
func (p *Python) call(ctx context.Context, request *python.Request, limit time.Duration) (_ *python.Answer, output string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.process == nil {
		var err error
		if p.process, err = startInterpreter(nil); err != nil {
			return cannotStart(err.Error()), ""
		}
	}
	running := p.process
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	go func() { _ = json.NewEncoder(running.ends[0]).Encode(request) }() // if that fails, the interpreter has ended
	for {
		select {
		case answer := <-running.answers:
			if !running.greeted {
				running.greeted = true
				continue
			}
			if output = <-running.outputs; answer.Problem != nil && answer.Problem.Raised {
				output += p.end()
			}
			return answer, output
		case <-running.ended:
			output = p.end()
			if !running.greeted && len(running.answers) == 0 {
				return cannotStart(fmt.Sprintf("%s ended as it began (%s)", interpreterName(), running.command.ProcessState)), output
			}
			return &python.Answer{Problem: explainEnd(request.Path, running.command.ProcessState, output)}, output
		case <-ctx.Done():
			problem := &python.Problem{Message: fmt.Sprintf("timed out after %s", limit), Hint: "--host-timeout sets this limit", Machine: true}
			return &python.Answer{Problem: problem}, p.end()
		}
	}
}

// explainEnd finds the line in what Python's fault handler printed.
func explainEnd(path string, state *os.ProcessState, output string) *python.Problem {
	problem := &python.Problem{Message: fmt.Sprintf("ended the interpreter (%s)", state)}
	absolute, _ := filepath.Abs(path)
	if found := regexp.MustCompile(`File "` + regexp.QuoteMeta(absolute) + `", line (\d+)`).FindStringSubmatch(output); found != nil {
		problem.File = path
		problem.Line, _ = strconv.Atoi(found[1])
	}
	return problem
}

// interpreter is a running Python. Its first answer only says that it has started.
type interpreter struct {
	command *exec.Cmd
	ends    []*os.File // ours, of the pipes for requests, answers and output
	answers chan *python.Answer
	outputs chan string // one for each call, then the rest
	ended   chan struct{}
	greeted bool
}

func startInterpreter(modules []string) (*interpreter, error) {
	ours, theirs, err := openPipes()
	if err != nil {
		return nil, err
	}
	defer closeAll(theirs)
	marker := rand.Text()
	i := &interpreter{ends: ours, answers: make(chan *python.Answer, 2), outputs: make(chan string, 2), ended: make(chan struct{})}
	i.command = exec.Command(interpreterName(), append([]string{"-u", "-c", python.Script, marker}, modules...)...) //nolint:noctx // kill ends its whole group
	i.command.Stdout, i.command.Stderr, i.command.ExtraFiles = theirs[2], theirs[2], theirs[:2]
	i.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := i.command.Start(); err != nil {
		closeAll(ours)
		return nil, err
	}
	go func() {
		_ = i.command.Wait() // the state says it all
		close(i.ended)
	}()
	go i.readAnswers()
	go splitOutputs(ours[2], []byte(marker), i.outputs)
	return i, nil
}

func (i *interpreter) readAnswers() {
	for decoder := json.NewDecoder(i.ends[1]); ; {
		next := new(python.Answer)
		if decoder.Decode(next) != nil {
			return
		}
		i.answers <- next
	}
}

func (i *interpreter) kill() (output string) {
	_ = syscall.Kill(-i.command.Process.Pid, syscall.SIGKILL)
	_ = i.ends[2].SetDeadline(time.Now().Add(drainLimit))
	for rest := range i.outputs {
		output += rest
	}
	closeAll(i.ends)
	return output
}
