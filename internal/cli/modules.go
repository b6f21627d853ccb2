package cli

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
	"github.com/gpujob/gpujob/internal/userfile"
	"github.com/gpujob/gpujob/internal/worker"
)

// moduleAt makes a module of a source or IR file that is named on the command line.
func moduleAt(path string) *plan.Module {
	pos := diag.Pos{File: path}
	module := &plan.Module{Name: filepath.Base(path), Pos: pos, Kind: plan.Source, Files: []plan.Name{{Text: path, Pos: pos}}}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".ll" || extension == ".bc" {
		module.Kind = plan.IR
	}
	return module
}

type buildFlags struct {
	toolchain               toolchainFlags
	archs, kernels, defines []string
	product, output         string
	fma, extract            bool
	compiler                string
}

func (a *app) buildCommand() *cobra.Command {
	var f buildFlags
	command := &cobra.Command{
		Use:   "build SOURCE --arch LIST -o FILE",
		Short: "Build a module ahead of time, with no device",
		Example: `  gpujob build vcpy.hip --arch gfx90a,gfx942 -o vcpy_kernel.code
  gpujob build square.hip --arch gfx90a --emit ir --kernel 'square<float>' -o square.ll`,
		Args: needs("one source or IR file", 1, 1),
	}
	flags := command.Flags()
	f.toolchain.add(flags)
	flags.StringArrayVarP(&f.defines, "define", "D", nil, "define a macro, as `NAME=VALUE`; may be repeated")
	flags.StringArrayVar(&f.archs, "arch", nil, "`list` of one vendor's architectures, such as gfx90a,gfx942")
	flags.StringVar(&f.product, "emit", string(backend.Code), "`product`: code, ir, asm or library")
	flags.StringVarP(&f.output, "output", "o", "", "`file` to write; - is standard output")
	flags.StringArrayVar(&f.kernels, "kernel", nil, "also build this `instance` of a template; may be repeated")
	flags.BoolVar(&f.fma, "fma", true, "let the compiler fuse a multiply and an add")
	flags.BoolVar(&f.extract, "extract", true, "leave host code out")
	flags.StringVar(&f.compiler, "compiler", "runtime", "`kind` of compiler: runtime (hipRTC, NVRTC) or offline (hipcc, nvcc)")
	completeWith(command, "emit", "code", "ir", "asm", "library")
	completeWith(command, "compiler", "runtime", "offline")
	_, _ = command.MarkFlagRequired("arch"), command.MarkFlagRequired("output") // both exist
	command.RunE = func(command *cobra.Command, args []string) error {
		targets, err := parseTargets(f.archs)
		if err != nil {
			return err
		}
		if err := f.check(args[0]); err != nil {
			return err
		}
		module, mode := f.module(args[0]), fs.FileMode(0o666)
		if backend.Product(f.product) == backend.Library && module.Kind == plan.Source {
			module.Kind, mode = plan.Library, 0o777
		}
		compiler := worker.Start(f.toolchain.config, a.log)
		defer compiler.Close()
		built, err := compiler.Emit(command.Context(), module, targets, backend.Product(f.product))
		if err != nil {
			return err
		}
		return a.writeFile(f.output, mode, func(w io.Writer) error {
			_, err := w.Write(built)
			return err
		})
	}
	return command
}

func (f *buildFlags) module(path string) *plan.Module {
	module := moduleAt(path)
	module.NoFMA, module.Whole, module.Offline = !f.fma, !f.extract, f.compiler == "offline"
	for _, kernel := range f.kernels {
		module.Kernels = append(module.Kernels, plan.Name{Text: kernel, Pos: module.Pos})
	}
	module.Defines = parseDefines(f.defines)
	return module
}

// parseDefines reads the values of -D.
func parseDefines(values []string) []plan.Define {
	var defines []plan.Define
	for _, define := range values {
		name, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		defines = append(defines, plan.Define{Name: name, Value: value})
	}
	return defines
}

func (f *buildFlags) check(source string) error {
	switch {
	case f.compiler != "runtime" && f.compiler != "offline":
		return diag.New(diag.Job, "--compiler is %q, and must be runtime or offline", f.compiler)
	case userfile.Resolve(f.output) == userfile.Resolve(source):
		return diag.New(diag.Job, "-o would write %s, which is the input", f.output)
	}
	if err := outputs.CheckName("-o", f.output); err != nil {
		return err
	}
	if err := f.toolchain.check(); err != nil {
		return err
	}
	return probe(f.output)
}

func (a *app) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "inspect FILE",
		Short:   "List a built module's architectures, kernels, parameters, registers and globals",
		Example: "  gpujob inspect vcpy_kernel.code",
		Args:    needs("one built module, library or program", 1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			file, err := readBuilt(args[0])
			if err != nil {
				return err
			}
			fmt.Fprint(a.stdout, diag.PrintableLine(args[0]), ": ")
			return file.Describe(a.stdout)
		},
	}
}

func readBuilt(path string) (*codeobject.File, error) {
	data, _, err := userfile.Map(path, codeobject.MostBytes) // it is in use until the command ends
	if err != nil {
		return nil, diag.At(diag.Pos{File: path}, "cannot read the module: %v", err)
	}
	file, err := codeobject.Parse(data)
	return file, diag.Place(err, diag.Pos{File: path})
}
