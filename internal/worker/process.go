package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/play"
)

const (
	// watchInterval is how often the board is read, and so how late a time-out may be noticed.
	watchInterval = 10 * time.Millisecond
	// reapLimit bounds the wait for a killed worker, which a hung GPU can hold in the kernel for good.
	reapLimit = 20 * time.Second
	// toolGrace is how long a tool has to end by itself once its worker has been killed.
	toolGrace = 500 * time.Millisecond
	// drainLimit bounds the wait for the output of a dead worker, whose pipe a daemon that it started may keep open.
	drainLimit = 200 * time.Millisecond
)

// tracebackVariable keeps a Go stack trace out of a step's output when C code crashes.
const tracebackVariable = "GOTRACEBACK"

// process is a running worker.
type process struct {
	command  *exec.Cmd
	scratch  string
	board    play.Board
	ends     []*os.File // ours, of the pipes
	requests chan *request
	replies  chan *reply // closed when the worker has gone
	outputs  chan string // one for each reply, then the rest

	tool      *Tool        // if it is set, command is the tool's
	worker    atomic.Int64 // under a tool, the worker's own id once it has answered
	unlink    func()       // closes the owner's copies of the worker's ends
	toolEnded chan struct{}
}

// startProcess starts a worker. Its first reply answers the hello.
func startProcess(config Config) (_ *process, err error) {
	p := &process{requests: make(chan *request, 1), replies: make(chan *reply, 16), outputs: make(chan string, 16)}
	var theirs link
	p.tool, p.unlink = config.Under, sync.OnceFunc(theirs.close)
	defer func() {
		if err != nil || p.tool == nil {
			p.unlink()
		}
		if err != nil {
			p.release()
			err = fmt.Errorf("cannot start a worker process: %w", err)
		}
	}()
	var pipes []*os.File
	if p.ends, pipes, err = openPipes(); err != nil {
		return nil, err
	}
	theirs.requests, theirs.replies, theirs.output = pipes[0], pipes[1], pipes[2]
	if theirs.board, err = p.createBoard(); err != nil {
		return nil, err
	}
	if p.scratch, err = makeScratch(); err != nil {
		return nil, fmt.Errorf("TMPDIR must be a folder that can be written: %w", err)
	}
	start := p.startDirectly
	if p.tool != nil {
		start = p.startUnderTool
	}
	if err := start(&theirs); err != nil {
		return nil, err
	}
	marker := []byte("\x00" + rand.Text())
	go p.writeRequests(&hello{config, marker, p.scratch})
	go p.readReplies(&config)
	go splitOutputs(p.ends[2], marker, p.outputs)
	return p, nil
}

func (p *process) startDirectly(theirs *link) error {
	p.command = &exec.Cmd{
		Path: cmp.Or(coveredProgram, "/proc/self/exe"), Args: []string{programName}, // that path holds even if the file has been replaced
		Env:    append(os.Environ(), tracebackVariable+"=none", "TMPDIR="+p.scratch),
		Stdout: theirs.output, Stderr: theirs.output, ExtraFiles: []*os.File{theirs.requests, theirs.replies, theirs.board},
		// Its own group, so that one signal ends its compilers too, and Ctrl-C reaches the owner alone.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	return p.command.Start()
}

// startUnderTool gives the tool the terminal.
func (p *process) startUnderTool(theirs *link) error {
	program, err := os.Executable()
	if err := cmp.Or(err, theirs.publish(p.scratch)); err != nil {
		return err
	}
	words := p.tool.command
	p.command = exec.Command(words[0], append(slices.Clone(words[1:]), cmp.Or(coveredProgram, program))...) //nolint:noctx // kill ends it
	p.command.Env = append(os.Environ(), tracebackVariable+"=none", linkVariable+"="+p.scratch)
	p.command.Stdin, p.command.Stdout, p.command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := p.command.Start(); err != nil {
		return err
	}
	p.toolEnded = make(chan struct{})
	go func() {
		_ = p.command.Wait() // the state says it all
		p.unlink()
		close(p.toolEnded)
	}()
	return nil
}

// openPipes returns both ends of the pipes for a process's requests, its replies and its output.
func openPipes() (ours, theirs []*os.File, _ error) {
	for _, weRead := range []bool{false, true, true} {
		their, our, err := os.Pipe()
		if err != nil {
			closeAll(append(ours, theirs...))
			return nil, nil, err
		}
		if weRead {
			their, our = our, their
		}
		ours, theirs = append(ours, our), append(theirs, their)
	}
	return ours, theirs, nil
}

// makeScratch makes the worker's TMPDIR. It is absolute, since `exec` commands run in their job's folder.
func makeScratch() (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "gpujob")
}

func (p *process) createBoard() (*os.File, error) {
	fd, err := unix.MemfdCreate("gpujob-board", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "board")
	err = file.Truncate(play.BoardSize)
	if err == nil {
		p.board, err = mapBoard(fd)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// writeRequests ignores errors: they mean that the worker has gone, which readReplies notices.
func (p *process) writeRequests(first *hello) {
	to := newSender(p.ends[0])
	_ = send(to, first)
	for next := range p.requests {
		_ = send(to, next)
	}
}

func (p *process) readReplies(config *Config) {
	defer close(p.replies)
	decoder := msgpack.NewDecoder(p.ends[1])
	for {
		next := new(reply)
		if decoder.Decode(next) != nil {
			return
		}
		if next.IsNews {
			config.readings.Add(next.Readings)
			if next.Compiling && config.Compiling != nil {
				config.Compiling()
			}
			continue
		}
		p.worker.Store(int64(next.Process))
		p.unlink()
		next.output = <-p.outputs
		p.replies <- next
	}
}

// interruption is why no reply came. With no field set, the worker died.
type interruption struct {
	cancelled bool
	timedOut  time.Duration // the limit that the activity went beyond
	activity  play.Activity
}

// await returns the next reply, and holds the worker to the time limits that it shows on its board.
func (p *process) await(ctx context.Context, hostTimeout time.Duration) (*reply, *interruption) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	_, _, watched := p.board.Current()
	since := time.Now()
	for {
		select {
		case next, alive := <-p.replies:
			if !alive {
				activity, _, _ := p.board.Current()
				return nil, &interruption{activity: activity}
			}
			return next, nil
		case <-ctx.Done():
			return nil, &interruption{cancelled: true}
		case now := <-ticker.C:
			activity, limit, sequence := p.board.Current()
			if activity == play.Idle || limit <= 0 {
				limit = hostTimeout
			}
			if sequence != watched {
				watched, since = sequence, time.Now()
			} else if now.Sub(since) > limit && len(p.replies) == 0 {
				return nil, &interruption{timedOut: limit, activity: activity}
			}
		}
	}
}

// kill ends the worker and its children, and returns how it ended and what it printed last. The board can still be
// read until release.
func (p *process) kill() (state *os.ProcessState, output string) {
	if p.tool != nil {
		p.killUnderTool()
		return p.awaitTool(time.After(toolGrace))
	}
	_ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) // the id is ours until we reap it
	_ = p.command.Process.Kill()                              // in case a library took it out of its group
	reaped := make(chan *os.ProcessState, 1)
	go func() {
		_ = p.command.Wait() // the state says it all
		reaped <- p.command.ProcessState
	}()
	select {
	case state = <-reaped:
	case <-time.After(reapLimit):
	}
	return state, p.drain()
}

func (p *process) killUnderTool() {
	select {
	case <-p.toolEnded: // and the worker's id may be another's by now
	default:
		if worker := int(p.worker.Load()); worker != 0 {
			_ = syscall.Kill(-worker, syscall.SIGKILL)
		}
	}
}

// awaitTool waits for the tool to end, and ends it when a limit, which may be nil, has passed.
func (p *process) awaitTool(limit <-chan time.Time) (state *os.ProcessState, output string) {
	select {
	case <-p.toolEnded:
	case <-limit:
		_ = p.command.Process.Kill()
		<-p.toolEnded
	}
	return p.command.ProcessState, p.drain()
}

// drain returns what an ended worker printed last.
func (p *process) drain() (output string) {
	close(p.requests)
	for _, end := range p.ends {
		_ = end.SetDeadline(time.Now().Add(drainLimit))
	}
	for unread := range p.replies {
		output += unread.output
	}
	for rest := range p.outputs {
		output += rest
	}
	return output
}

func (p *process) release() {
	closeAll(p.ends)
	if p.board != nil {
		_ = unix.Munmap(p.board)
	}
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch)
	}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
