package executor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/pipeline"
)

// Options says which device to open, and how to play jobs on it. The zero value is `gpujob run` with no flags.
type Options struct {
	// Device is "auto" (the default), "gpu", "hip", "cuda" or "cpu", or one of several GPUs, such as "hip:1".
	// "auto" takes cpu on a machine that shows no GPU; Executor.Device tells which it was.
	// For a [Pool] it may also be a list, such as "hip:0,cpu", or "all".
	Device string
	// NeedGPU makes it an error, in a [Pool], that "all" finds no GPU.
	NeedGPU bool

	Toolkit         string   // take the runtime and the compiler from this folder alone
	CompilerOptions []string // added to every module's options
	Include         []string // added to every module's include folders

	Seed        *uint64       // replaces each job's seed
	Timeout     time.Duration // for a launch or a call, where the job gives none; 0 is one minute
	HostTimeout time.Duration // for compiling, filling, checking and exec; 0 is ten minutes
	Out         string        // the folder for `save`; empty is the working directory
	Dump        string        // the folder for a failed step's arrays; empty for none
	Update      bool          // write the golden files from what the device produces
	Prove       bool          // fail a step whose checks would pass if its kernel did nothing
	Strict      bool          // add every check that needs no instructions, as --strict does
	Bench       bool          // time the launches that have `bench`

	Sanitize bool // cpu only: find out-of-bounds accesses and data races
	WarpSize int  // cpu only: 32 (the default) or 64

	// Under is a profiler, a checker or a debugger with its arguments, as one line, under which the worker runs. It gets this
	// process's standard input and output. A status other than 0 fails a Batch's Run, and is an error from an Executor's Close.
	Under string

	Logger *slog.Logger // is told of workers and devices; nil logs nothing
}

func (o Options) worker() (config worker.Config, err error) {
	config = worker.Config{
		Device: cmp.Or(o.Device, worker.Auto), WarpSize: o.WarpSize, HostTimeout: o.HostTimeout, Python: new(worker.Python),
		Toolchain: toolchain.Options{Toolkit: o.Toolkit, Options: o.CompilerOptions, Include: o.Include, Sanitize: o.Sanitize},
	}
	device := strings.ToLower(strings.TrimSpace(config.Device))
	switch {
	case o.Under == "":
	case strings.Contains(device, ",") || device == suite.AllDevices:
		err = diag.New(diag.Job, "--under takes one device, and --device is %s", o.Device)
	case o.Strict && (device == worker.Auto || device == "cpu"):
		err = diag.New(diag.Job, "--under with --strict needs --device to name a GPU, since on cpu a job is played by several processes").
			WithHint("on cpu, give --sanitize, --warp-size and --seed as the failure's command does")
	default:
		config.Under, err = worker.NewTool(o.Under)
	}
	return config, err
}

func (o Options) play() play.Options {
	return play.Options{Timeout: o.Timeout, Out: o.Out, Dump: o.Dump, Update: o.Update, Prove: o.Prove, Strict: o.Strict, Bench: o.Bench}
}

func (o Options) logger() *slog.Logger { return cmp.Or(o.Logger, slog.New(slog.DiscardHandler)) }

// verdictFlags gives the options that can change a job's verdict, for the command that repeats the job.
func (o Options) verdictFlags() []string {
	var flags []string
	add := func(isGiven bool, flag string) {
		if isGiven {
			flags = append(flags, flag)
		}
	}
	add(o.Timeout != 0 && o.Timeout != play.DefaultTimeout, "--timeout="+o.Timeout.String())
	add(o.HostTimeout != 0 && o.HostTimeout != play.DefaultHostTimeout, "--host-timeout="+o.HostTimeout.String())
	add(o.Toolkit != "", "--toolkit="+o.Toolkit)
	for _, option := range o.CompilerOptions {
		add(true, "--option="+option)
	}
	for _, folder := range o.Include {
		add(true, "--include="+folder)
	}
	add(o.Out != "" && o.Out != ".", "--out="+o.Out)
	add(o.Under != "", "--under="+o.Under)
	add(o.Prove, "--prove")
	add(o.Strict, "--strict")
	add(o.Sanitize, "--sanitize")
	add(o.WarpSize != 0, "--warp-size="+strconv.Itoa(o.WarpSize))
	return flags
}

// public gives an error the type that callers can look into. A context's own error stays as it is.
func public(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return &pipeline.Error{Problems: diag.Problems(err)}
}
