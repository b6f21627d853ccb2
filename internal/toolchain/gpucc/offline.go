package gpucc

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// RunOffline compiles a unit with a program such as hipcc, from a source file with the given extension. The arguments
// come last, where libraries must, and have it write the scratch folder's dependency file.
func RunOffline(program, arguments []string, unit Unit, scratch, extension string) (result Result, err error) {
	include, source, output := filepath.Join(scratch, "include"), filepath.Join(scratch, "module"+extension), filepath.Join(scratch, "module")
	if err := errors.Join(backend.WriteFiles(include, unit.Headers), os.WriteFile(source, []byte(unit.Text), 0o600)); err != nil {
		return result, err
	}
	// Compilers leave temporary files behind.
	argv := slices.Concat([]string{"env", "TMPDIR=" + scratch}, program, []string{"-I" + include, "-o", output, source}, arguments)
	if result.Log, err = backend.RunCompiler(argv); err != nil {
		return result, err
	}
	if result.Output, err = os.ReadFile(output); err != nil {
		return result, diag.New(diag.Job, "the compiler wrote no module").WithHint("an option may have changed what it writes")
	}
	result.Read, err = backend.ReadDepfile(scratch)
	return result, err
}
