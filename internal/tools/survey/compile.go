package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/amdcc"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/hostcc"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
	"github.com/gpujob/gpujob/internal/toolchain/nvcc"
)

const (
	// childVariable holds the architecture in a process that compiles one sample, since a compiler can end its process.
	childVariable = "GPUJOB_SURVEY_CHILD"
	longestBuild  = 5 * time.Minute
)

type verdict string

const (
	compiles     verdict = "compile"
	fails        verdict = "fail"
	needsLibrary verdict = "vendor library"
	cannotRun    verdict = "cannot run"
	noCompiler   verdict = "no compiler"
)

// outcome is what became of one sample on one target.
type outcome struct {
	Verdict verdict
	Cause   string // the same for every file that has this problem
	Detail  string
	Part    bool // it compiles, but only as a part of another source file that includes it
	Guessed bool // it compiles, with template arguments of the survey's for some kernel
}

func compileInChild(ctx context.Context, s sample, arch string) (outcome, error) {
	self, err := os.Executable()
	if err != nil {
		return outcome{}, err
	}
	request, err := json.Marshal(s)
	if err != nil {
		return outcome{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, longestBuild)
	defer cancel()
	child := exec.CommandContext(ctx, self)
	child.Env, child.Stdin, child.WaitDelay = append(os.Environ(), childVariable+"="+arch), bytes.NewReader(request), time.Second
	answer, err := child.Output()
	if exit, ended := errors.AsType[*exec.ExitError](err); ended {
		firstLine, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return outcome{Verdict: fails, Cause: "the compiler's process ended: " + exit.String(), Detail: firstLine}, nil
	}
	var o outcome
	if err == nil { // the answer is the last line, after anything that a compiler printed
		err = json.Unmarshal(answer[bytes.LastIndexByte(answer, '\n')+1:], &o)
	}
	if o.Verdict == noCompiler {
		err = fmt.Errorf("%s: %s", arch, o.Detail)
	}
	return o, err
}

// serve is the child's side of compileInChild.
func serve(arch string, request io.Reader) error {
	var s sample
	if err := json.NewDecoder(request).Decode(&s); err != nil {
		return err
	}
	target, err := device.Assumed(arch)
	if err != nil {
		return err
	}
	answer, err := json.Marshal(judge(s, target))
	if err == nil {
		_, err = fmt.Printf("\n%s", answer)
	}
	return err
}

func judge(s sample, target device.Info) outcome {
	alone := compile(s.module(), target)
	if alone.Verdict != fails {
		return alone
	}
	if program, found := s.program(); found {
		if whole := compile(program.module(), target); whole.Verdict == compiles {
			whole.Part = true
			return whole
		}
	}
	return alone
}

func compile(module *plan.Module, target device.Info) outcome {
	backends := map[device.Kind]backend.Backend{device.HIP: amdcc.New(), device.CUDA: nvcc.New(), device.CPU: hostcc.New()}
	platform := backends[target.Kind].Platform(&backend.Request{Module: module, Target: target})
	source, err := kernelsource.Describe(module, platform)
	if err != nil {
		return failure(err)
	}
	tools := toolchain.New(toolchain.Options{})
	defer tools.Close()
	build := func(kernels ...plan.Name) outcome {
		wanted := *module
		wanted.Kernels = kernels
		_, err := tools.Build(&wanted, target)
		if err == nil {
			return outcome{Verdict: compiles}
		}
		o := failure(err)
		if unit, err := kernelsource.Prepare(&wanted, platform, false); err == nil && len(unit.Libraries) > 0 && o.Verdict == fails {
			o.Verdict, o.Cause = needsLibrary, strings.Join(unit.Libraries, ", ")
		}
		return o
	}

	named, unnamed := kernelNames(source)
	o := outcome{Verdict: fails, Cause: "it has no kernel on this target"}
	if len(named) > 0 {
		o = build(named...)
		if o.Verdict != compiles {
			return o
		}
	}
	for _, k := range unnamed {
		for _, arguments := range guesses(k) {
			o = build(plan.Name{Text: source.Spell(k, arguments), Pos: k.Pos})
			if o.Verdict != fails {
				break
			}
		}
		if o.Verdict == fails {
			o.Cause = "no template arguments were found that suit a kernel"
		}
		o.Guessed = o.Verdict == compiles
		if !o.Guessed {
			break
		}
	}
	return o
}

func failure(err error) outcome {
	first := diag.All(err)[0]
	o := outcome{Verdict: fails, Cause: first.Message, Detail: first.Pos.String() + ": " + first.Message}
	if feature, ok := strings.CutPrefix(string(first.Code), "uses_"); ok {
		o.Verdict, o.Cause = cannotRun, feature
	} else if diag.ClassOf(err) == diag.Machine {
		o.Verdict, o.Detail = noCompiler, err.Error()
	}
	return o
}
