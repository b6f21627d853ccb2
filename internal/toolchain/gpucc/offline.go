package gpucc

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// RunOffline compiles a unit with a program such as hipcc, from a source file with the given extension. The arguments
// come last, where libraries must.
func RunOffline(program, arguments []string, unit Unit, scratch, extension string) (result Result, err error) {
	include, source, output := filepath.Join(scratch, "include"), filepath.Join(scratch, "module"+extension), filepath.Join(scratch, "module")
	for name, text := range unit.Headers {
		if err := write(filepath.Join(include, name), text); err != nil {
			return result, err
		}
	}
	if err := write(source, unit.Text); err != nil {
		return result, err
	}
	listing, read := Depfile(scratch)
	// Compilers leave temporary files behind.
	argv := slices.Concat([]string{"env", "TMPDIR=" + scratch}, program, []string{"-I" + include}, listing, []string{"-o", output, source}, arguments)
	if result.Log, err = backend.RunCompiler("", argv); err != nil {
		return result, err
	}
	if result.Output, err = os.ReadFile(output); err != nil {
		return result, diag.New(diag.Job, "the compiler wrote no module").WithHint("an option may have changed what it writes")
	}
	result.Read, err = read()
	return result, err
}

// ExportsOnlyC returns a linker option that hides a library's C++ symbols. The C++ run-time library never unloads, and
// would otherwise bind to some of them and hold the library in memory.
func ExportsOnlyC(scratch string) (string, error) {
	path := filepath.Join(scratch, "exports.map")
	return "--version-script=" + path, write(path, "{ local: _Z*; };\n")
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}
