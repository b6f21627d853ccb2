package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/internal/cli/scaffold"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/triton"
)

var builtExtensions = []string{".code", ".hsaco", ".co", ".ptx", ".cubin", ".fatbin"}

func (a *app) initCommand() *cobra.Command {
	var include, defines []string
	command := &cobra.Command{
		Use:   "init SOURCE",
		Short: "Print a job for the kernels in a source file, a built module or Triton's JSON, to be filled in",
		Long: `Print a job for the kernels in a source file, a built module or Triton's JSON, to be filled in.
Its path to SOURCE is the one given here, so save the job in the working directory.`,
		Example: "  gpujob init kernels/saxpy.hip > saxpy.yaml",
		Args:    needs("one source file or built module", 1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			write := func(path string) ([]byte, error) {
				module := moduleAt(path)
				module.Include, module.Defines = include, parseDefines(defines)
				return jobForSource(module)
			}
			if slices.Contains(builtExtensions, strings.ToLower(filepath.Ext(args[0]))) {
				write = jobForBinary
			} else if strings.EqualFold(filepath.Ext(args[0]), ".json") {
				write = jobForTriton
			}
			job, err := write(args[0])
			if err == nil {
				_, err = a.stdout.Write(job)
			}
			return err
		},
	}
	command.Flags().StringArrayVarP(&include, "include", "I", nil, "look for headers in this `folder` too, and put it in the job; may be repeated")
	command.Flags().StringArrayVarP(&defines, "define", "D", nil, "define a macro, as `NAME=VALUE`, and put it in the job; may be repeated")
	return command
}

func jobForSource(module *plan.Module) ([]byte, error) {
	if module.Kind == plan.IR {
		return nil, diag.At(module.Pos, "init does not read LLVM IR").WithHint("make a module of it with `gpujob build`, and give init that")
	}
	target, _ := device.Assumed(string(device.CPU)) // a name that it knows
	unit, err := toolchain.New(toolchain.Options{}).Declarations(module, target)
	if err != nil {
		return nil, err
	}
	if len(unit.Kernels) == 0 {
		return nil, diag.At(module.Pos, "the file has no __global__ function").
			WithHint("the name of a built module ends in one of %s", strings.Join(builtExtensions, " "))
	}
	return scaffold.FromSource(module, unit), nil
}

func jobForBinary(path string) ([]byte, error) {
	file, err := readBuilt(path)
	if err != nil {
		return nil, err
	}
	for _, object := range file.Objects {
		if len(object.Kernels) > 0 {
			return scaffold.FromBinary(path, object), nil
		}
	}
	return nil, diag.At(diag.Pos{File: path}, "the module has no kernel")
}

func jobForTriton(path string) ([]byte, error) {
	kernel, err := triton.Read(path)
	if err != nil {
		return nil, err
	}
	file, err := readBuilt(kernel.BinaryPath)
	if err != nil {
		return nil, err
	}
	if len(file.Objects) == 0 {
		return nil, diag.At(diag.Pos{File: kernel.BinaryPath}, "the module has no kernel")
	}
	built, err := file.Objects[0].Kernel(kernel.Kernel)
	if err != nil {
		return nil, diag.Place(err, diag.Pos{File: kernel.BinaryPath})
	}
	face, err := kernel.Interface(built)
	if err != nil {
		return nil, err
	}
	return scaffold.FromTriton(path, kernel, face), nil
}
