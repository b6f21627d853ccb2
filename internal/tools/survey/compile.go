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

	same     verdict = "same"
	differs  verdict = "differ"
	notWhole verdict = "nothing to compare"
)

// outcome is what became of one sample on one target.
type outcome struct {
	Verdict verdict
	Cause   string // the same for every file that has this problem
	Detail  string
	Part    bool // it compiles, but only as a part of another source file that includes it
	Guessed bool // it compiles, with template arguments of the survey's for some kernel
	Kernels int  // how many the oracle compared
}

// task is what a child is to find out.
type task struct {
	sample
	Instances int
	Oracle    bool
	AnyArch   bool // of the target's vendor
}

func compileInChild(ctx context.Context, t task, arch string) (outcome, error) {
	self, err := os.Executable()
	if err != nil {
		return outcome{}, err
	}
	request, err := json.Marshal(t)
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
	var t task
	if err := json.NewDecoder(request).Decode(&t); err != nil {
		return err
	}
	target, err := device.Assumed(arch)
	if err != nil {
		return err
	}
	var o outcome
	if t.Oracle {
		o = compareWithWhole(t.sample, target)
	} else {
		o = judge(t.sample, target, t.Instances)
	}
	if t.AnyArch && strings.Contains(o.Detail, "not supported on .target") {
		target.Arch = "sm_100"
		o = judge(t.sample, target, t.Instances)
	}
	answer, err := json.Marshal(o)
	if err == nil {
		_, err = fmt.Printf("\n%s", answer)
	}
	return err
}

func judge(s sample, target device.Info, most int) outcome {
	alone := compile(s.module(), target, most)
	if alone.Verdict != fails {
		return alone
	}
	if program, found := s.program(); found {
		if whole := compile(program.module(), target, most); whole.Verdict == compiles {
			whole.Part = true
			return whole
		}
	}
	return alone
}

// compile builds every kernel of a module, and of each template at most so many of the instances that the source spells.
func compile(module *plan.Module, target device.Info, most int) outcome {
	tools := toolchain.New(toolchain.Options{})
	defer tools.Close()
	source, err := tools.Declarations(module, target)
	if err != nil {
		return failure(err)
	}
	build := func(kernels ...plan.Name) outcome {
		wanted := *module
		wanted.Kernels = kernels
		_, err := tools.Build(&wanted, target)
		if err == nil {
			return outcome{Verdict: compiles}
		}
		o := failure(err)
		if o.Verdict == fails {
			o = setAside(o, tools, &wanted, target)
		}
		return o
	}

	named, unnamed := kernelNames(source, most)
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

// setAside returns a failure as it counts if the kernels use a library that the target lacks, or matrix cores on cpu.
func setAside(o outcome, tools *toolchain.Toolchain, module *plan.Module, target device.Info) outcome {
	unit, err := tools.Extract(module, target)
	switch {
	case err != nil:
	case target.Kind == device.CPU && (unit.UsesMatrixCores || strings.Contains(o.Cause, "nvcuda")):
		o.Verdict, o.Cause = cannotRun, "matrix cores"
	case len(unit.Libraries) > 0:
		o.Verdict, o.Cause = needsLibrary, strings.Join(unit.Libraries, ", ")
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
