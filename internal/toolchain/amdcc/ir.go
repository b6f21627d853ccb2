package amdcc

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
	"github.com/gpujob/gpujob/result"
)

// compileIR returns a product of a module's IR, and the compiler's name.
func compileIR(request *backend.Request, product backend.Product) (output []byte, name string, err error) {
	file, err := gpucc.ReadIR(request.Module, "amdgcn", triple)
	if err != nil {
		return nil, "", err
	}
	if product == backend.IR {
		return nil, "", diag.At(file.Pos, "%s is IR already", file.Text)
	}
	// comgr would put that architecture's instructions in an object that claims to be for this one.
	if arch, pos := file.Find(`"target-cpu"="(gfx\w+)"`); arch != "" && arch != request.Target.Arch {
		return nil, "", diag.At(pos, "the IR is for %s, and the device is %s", arch, request.Target.Arch).
			WithHint("emit it again for %s, or give the module a variant for each architecture", request.Target.Arch)
	}
	comgr, err := comgrFor(request.Toolkit, request.Target)
	if err != nil {
		return nil, "", err
	}

	if request.Module.NoFMA && !file.IsBitcode {
		// An instruction's own flag outranks the option. Spaces keep the columns.
		file.Data = regexp.MustCompile(`(= f(?:add|sub|mul)[a-z ]*) contract\b`).ReplaceAll(file.Data, []byte("$1         "))
	}
	input, compile := comgrInput{"module.ll", dataBitcode, file.Data}, comgr.link
	if file.IsBitcode {
		input.name = "module.bc"
	}
	if product == backend.Assembly {
		compile = comgr.assemblyOf
	}
	options := slices.Concat(codegenOptions(request), []string{"-Rpass=amdgpu-remove-incompatible-functions"}, request.Module.Options)
	output, log, err := compile(input, request.Target, options)
	if errors.Is(err, backend.ErrRejected) {
		log = regexp.MustCompile(`\S*/module\.(ll|bc)\b`).ReplaceAllLiteralString(log, file.Text)
		err = file.Errors(log)
	}
	// The compiler leaves out a function that asks for what the target lacks, and succeeds.
	if removed := regexp.MustCompile(`removing function '([^']+)': ([^\n[]+)`).FindStringSubmatch(log); err == nil && removed != nil {
		_, pos := file.Find(`define[^\n]*@"?(` + regexp.QuoteMeta(removed[1]) + `)"?\(`)
		err = diag.At(pos, "%s cannot be built for %s: the feature %s", removed[1], request.Target.Arch, strings.TrimSpace(removed[2])).
			WithCode(result.CodeCompile).WithHint("take it out of the function's \"target-features\", or emit the IR again with this compiler")
	}
	return output, comgr.name(), err
}

func codegenOptions(request *backend.Request) []string {
	if request.Module.NoFMA {
		return []string{"-O3", "-ffp-contract=off"}
	}
	return []string{"-O3"}
}
