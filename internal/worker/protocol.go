// Package worker runs drivers, compilers and kernels, which can all end a process, in a process of their own: this same
// binary again. It holds both sides: Serve in the worker, and Client in its owner.
package worker

import (
	"bufio"
	"io"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpujob/gpujob/internal/array/python"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// programName is the argument 0 by which the binary knows that it is a worker. Unlike a variable, it does not pass on
// to the programs that a worker starts.
const programName = "gpujob-worker"

// A worker's descriptors. Its standard output and error carry only what the code under test prints.
const (
	requestsFD = 3 + iota
	repliesFD
	boardFD
)

// Config is what stays the same for a worker's life.
type Config struct {
	Device                 string   // "auto", "gpu", "cpu", "hip:1"; empty for a worker that only compiles or lists
	Peers                  []string // the further GPUs of a job that has several, of the same kind as Device
	WarpSize               int
	Concurrent, ExactSizes bool // see device.Options
	Toolchain              toolchain.Options
	HostTimeout            time.Duration
	SpareCache             string // see cache.UseSpare

	Python *Python `msgpack:"-"` // the owner's; needed only to play jobs
	Under  *Tool   `msgpack:"-"` // nil for none
	// Compiling, if set, is called whenever the worker meets a module that the cache lacks. It must not wait for the worker.
	Compiling func() `msgpack:"-"`

	readings *telemetry.Log // the owner's, of the job that is being played
}

// hello is the first message to a worker. If it names a device, the reply has that device's Info.
type hello struct {
	Config  Config
	Marker  []byte // ends the output that belongs to a reply
	Scratch string
}

// request asks for one thing.
type request struct {
	Play       *playRequest
	Check      *checkRequest
	Emit       *emitRequest
	Precompile *toolchain.Order
	Read       []telemetry.Source
	List       bool
	FreeMemory bool
	Quit       bool // for a worker under a tool; any other is killed

	Python *python.Answer // to the worker's own question
}

type playRequest struct {
	Job     *plan.Job
	Options play.Options
}

type checkRequest struct {
	Job    *plan.Job
	Target device.Info
}

type emitRequest struct {
	Module  *plan.Module
	Targets []device.Info
	Product backend.Product
}

// reply answers a request. A job gets one for each of its events.
type reply struct {
	Process    int
	Problems   diag.List
	Warnings   diag.List
	Info       *device.Info
	Event      play.Event
	Bytes      []byte
	Families   []Family
	FreeMemory int64
	Python     *python.Request // a question from the worker, in the middle of a job
	Readings   []telemetry.Reading
	IsNews     bool // it answers no request, and closes no output
	Compiling  bool // news for Config.Compiling

	output string // what was printed since the reply before
}

// Family is the devices of one kind, or why there are none.
type Family struct {
	Kind    device.Kind
	Present bool // the machine shows such a device, whether or not it works
	Devices []device.Info
	Why     diag.List
}

// sender writes whole messages. The format is MessagePack, since gob turns a pointer to zero into nil.
type sender struct {
	buffer  *bufio.Writer
	encoder *msgpack.Encoder
}

func newSender(to io.Writer) sender {
	buffer := bufio.NewWriterSize(to, 64<<10)
	encoder := msgpack.NewEncoder(buffer)
	encoder.UseArrayEncodedStructs(true)
	encoder.UseCompactInts(true)
	return sender{buffer, encoder}
}

func send[M hello | request | reply](s sender, message *M) error {
	if err := s.encoder.Encode(message); err != nil {
		return err
	}
	return s.buffer.Flush()
}
