package worker

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/vmihailenco/msgpack/v5"
	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/python"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
	"github.com/gpujob/gpujob/result"
)

// Any program that imports this package can be its own worker, before its main function or its tests begin.
func init() {
	msgpack.Register(plan.Step{}, encodeStep, decodeStep)
	msgpack.Register(dtype.Type{}, encodeType, decodeType)
	if coveredProgram == "" {
		ServeIfWorker()
	}
}

// ServeIfWorker does not return in a worker.
func ServeIfWorker() {
	var s server
	var err error
	switch folder := os.Getenv(linkVariable); {
	case len(os.Args) != 1:
		return
	case os.Args[0] == programName:
		s.link, err = inheritedLink()
	case folder != "":
		err = s.linkUnderTool(folder)
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gpujob:", err)
		os.Exit(result.ExitMachine)
	}
	s.serve()
}

func (s *server) linkUnderTool(folder string) (err error) {
	_ = os.Unsetenv(linkVariable)
	_ = syscall.Setpgid(0, 0) // so that one signal ends its compilers too; a debugger has done it already
	if s.link, err = openPublished(folder); err == nil {
		s.giveBackOutput, err = s.link.takeOutput()
	}
	return err
}

// ballast is never touched, and so takes no memory. It spares a suite of small jobs a garbage collection after every few.
var ballast []byte //nolint:unused // its size is its use

const ballastBytes = 8 << 20

type server struct {
	hello
	requests       *msgpack.Decoder
	replies        sender
	replying       sync.Mutex // modules are reported while arrays are filled
	link           link
	giveBackOutput func() // under a tool
	board          play.Board
	toolchain      *toolchain.Toolchain
	player         *play.Player
}

// serve answers requests until its owner goes. It does not return.
func (s *server) serve() {
	s.requests, s.replies = msgpack.NewDecoder(s.link.requests), newSender(s.link.replies)
	if s.requests.Decode(&s.hello) != nil {
		os.Exit(1)
	}
	go s.dieWithOwner()
	ballast = make([]byte, ballastBytes)
	if err := s.start(); err != nil {
		s.reply(&reply{Problems: diag.All(err)})
		s.die()
	}
	for {
		s.answer(s.receive())
		s.board.Begin(play.Idle, s.Config.HostTimeout)
	}
}

func (s *server) receive() *request {
	var next request
	if s.requests.Decode(&next) != nil {
		s.die()
	}
	return &next
}

func (s *server) askPython(question *python.Request) *python.Answer {
	s.reply(&reply{Python: question})
	return s.receive().Python
}

// dieWithOwner waits for the owner's end of the pipe to close, which poll reports even when asked for no event.
func (s *server) dieWithOwner() {
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(s.link.requests.Fd())}}, -1); !errors.Is(err, unix.EINTR) {
			s.die()
		}
	}
}

// die ends the worker and all that it started, even in the middle of a kernel. It is how a killed owner leaves nothing
// behind.
func (s *server) die() {
	_ = os.RemoveAll(s.Scratch)
	if s.Config.Device == "" { // a worker with a device may also die of failing to open it, while the run goes on
		_ = os.RemoveAll(s.Config.SpareCache)
	}
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(1)
}

// quit ends the process as a C program would, so that a tool inside it can write its results.
func (s *server) quit() {
	s.giveBackOutput()
	dynlib.Exit()
}

func (s *server) start() (err error) {
	_ = os.Unsetenv(tracebackVariable) // it was meant for this process alone
	if s.board, err = mapBoard(int(s.link.board.Fd())); err != nil {
		return err
	}
	dynlib.BufferOutputByLine() // so that a crash loses no whole line
	cache.UseSpare(s.Config.SpareCache)
	s.toolchain = toolchain.New(s.Config.Toolchain)
	s.toolchain.Compiling = s.tellOfCompiling
	if s.Config.Device == "" {
		s.reply(&reply{})
		return nil
	}
	s.board.Begin(play.Opening, s.Config.HostTimeout)
	devices, err := open(s.Config)
	if err != nil {
		return err
	}
	s.player = play.New(devices, s.toolchain.Build, s.board)
	s.player.Python, s.player.Monitor = s.askPython, telemetry.NewMonitor(s.tellOfReadings)
	info := devices[0].Info()
	s.board.Begin(play.Idle, s.Config.HostTimeout)
	s.reply(&reply{Info: &info})
	return nil
}

func mapBoard(fd int) (play.Board, error) {
	return unix.Mmap(fd, 0, play.BoardSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func (s *server) answer(r *request) {
	if r.Quit {
		s.quit()
	}
	if r.Play != nil {
		if s.giveBackOutput != nil {
			liftLimits(r.Play.Job, &r.Play.Options)
		}
		s.player.Play(r.Play.Job, r.Play.Options, func(event play.Event) { s.reply(&reply{Event: event}) })
		return
	}
	var answer reply
	var err error
	s.board.Begin(play.Compiling, s.Config.HostTimeout)
	switch {
	case r.Check != nil:
		answer.Warnings, err = play.Check(r.Check.Job, r.Check.Target, s.toolchain.Build)
	case r.Emit != nil:
		answer.Bytes, err = s.toolchain.Emit(r.Emit.Module, r.Emit.Targets, r.Emit.Product)
	case r.Precompile != nil:
		s.toolchain.Precompile(*r.Precompile)
	case r.FreeMemory:
		s.board.Begin(play.Opening, s.Config.HostTimeout)
		answer.FreeMemory, err = s.player.FreeMemory()
	case r.Read != nil:
		answer.Readings = telemetry.ReadAfter(r.Read)
	case r.List:
		s.board.Begin(play.Opening, s.Config.HostTimeout)
		answer.Families = list(s.Config)
	}
	answer.Problems = diag.All(err)
	s.reply(&answer)
}

func (s *server) tellOfCompiling() { s.tell(&reply{IsNews: true, Compiling: true}) }

func (s *server) tell(news *reply) {
	s.replying.Lock()
	defer s.replying.Unlock()
	if send(s.replies, news) != nil {
		s.die()
	}
}

// reply closes the output so far with the marker, so that the owner can tell which step printed what.
func (s *server) reply(r *reply) {
	s.replying.Lock()
	defer s.replying.Unlock()
	r.Process = os.Getpid()
	dynlib.FlushOutput()
	if coveredProgram != "" && r.Event.Step == nil {
		saveCoverage()
	}
	if _, err := s.link.output.Write(s.Marker); err != nil {
		s.die()
	}
	if send(s.replies, r) != nil {
		s.die()
	}
}
