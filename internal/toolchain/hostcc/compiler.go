package hostcc

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

const installHint = "install g++ or clang++ (on Debian and Ubuntu: apt install g++), or set CXX to a C++17 compiler"

// FindCompiler returns the command that runs the machine's C++ compiler. It starts nothing.
func FindCompiler() ([]string, error) {
	if command := strings.Fields(os.Getenv("CXX")); len(command) > 0 {
		path, err := exec.LookPath(command[0])
		if err != nil {
			return nil, diag.New(diag.Machine, "the cpu device needs a C++ compiler, and CXX names %s, which was not found", command[0]).
				WithHint(installHint)
		}
		return append([]string{path}, command[1:]...), nil
	}
	for _, name := range []string{"c++", "g++", "clang++"} {
		if path, err := exec.LookPath(name); err == nil {
			return []string{path}, nil
		}
	}
	return nil, diag.New(diag.Machine, "the cpu device needs a C++ compiler: CXX is not set, and PATH has no c++, g++ or clang++").
		WithHint(installHint)
}

// identity covers each program in the command, since CXX may be "ccache g++". A wrapper may lead to another compiler
// without changing itself, so it is asked what it runs.
func identity(command []string) string {
	var programs []string
	for _, word := range command {
		if path, err := exec.LookPath(word); err == nil {
			programs = append(programs, path)
		}
	}
	text := strings.Join(command, " ")
	if !isCompilerItself(command[0]) {
		log, _ := backend.RunCompiler(slices.Concat(command, []string{"-v", "-x", "c++", "-dM", "-E", os.DevNull})) // a build says why it fails
		text += fmt.Sprintf(" %x ", sha256.Sum256([]byte(strings.Join(slices.Sorted(strings.Lines(log)), ""))))
		for _, match := range regexp.MustCompile(`(?m)^ "?(/[^\s"]+)"? -(?:E|cc1) `).FindAllStringSubmatch(log, -1) {
			programs = append(programs, match[1])
		}
	}
	return text + backend.Identity(programs, []string{"GCC_EXEC_PREFIX", "COMPILER_PATH"})
}

// isCompilerItself reports whether a program is a binary with the name of GCC or Clang, once links are followed.
func isCompilerItself(program string) bool {
	path, _ := filepath.EvalSymlinks(program) // empty if there is no such file
	binary, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer binary.Close()
	return regexp.MustCompile(`(^|-)(g\+\+|c\+\+|gcc|clang|clang\+\+)(-[\d.]+)?$`).MatchString(filepath.Base(path))
}

// processorFlags let the compiler fuse where the processor can. AArch64 always can.
func processorFlags() []string {
	if runtime.GOARCH == "amd64" && cpu.X86.HasFMA && cpu.X86.HasAVX2 && cpu.X86.HasBMI2 {
		return []string{"-mfma", "-mavx2", "-mbmi2", "-mpopcnt"}
	}
	return nil
}

// compiler is GCC or Clang.
type compiler struct {
	command  []string
	identity string
	name     string // with its version
	clang    bool
	major    int

	runtime func() ([]byte, error)
}

// compilers holds those that this process has used, by identity.
var compilers sync.Map

func openCompiler() (*compiler, error) {
	command, err := FindCompiler()
	if err != nil {
		return nil, err
	}
	c := &compiler{command: command, identity: identity(command)}
	if known, ok := compilers.Load(c.identity); ok {
		return known.(*compiler), nil
	}
	macros, err := c.run("-x", "c++", "-dM", "-E", os.DevNull)
	value := func(name string) string {
		if match := regexp.MustCompile(`(?m)^#define ` + name + ` (\d+)$`).FindStringSubmatch(macros); match != nil {
			return match[1]
		}
		return ""
	}
	if err != nil || value("__GNUC__") == "" {
		return nil, diag.New(diag.Machine, "%s is not a working C++ compiler of GCC's or Clang's kind", command[0]).WithHint(installHint)
	}
	family, version := "g++", []string{value("__GNUC__"), value("__GNUC_MINOR__"), value("__GNUC_PATCHLEVEL__")}
	c.clang = value("__clang__") != ""
	if c.clang {
		family, version = "clang++", []string{value("__clang_major__"), value("__clang_minor__"), value("__clang_patchlevel__")}
	}
	c.name = family + " " + strings.Join(version, ".")
	c.major, _ = strconv.Atoi(version[0]) // it matched as digits
	c.runtime = keptOnSuccess(c.fetchRuntime)
	known, _ := compilers.LoadOrStore(c.identity, c)
	return known.(*compiler), nil
}

// keptOnSuccess is like sync.OnceValues, but tries again after a failure such as a full disk.
func keptOnSuccess(produce func() ([]byte, error)) func() ([]byte, error) {
	var mutex sync.Mutex
	var kept []byte
	return func() (_ []byte, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		if kept == nil {
			kept, err = produce()
		}
		return kept, err
	}
}

func (c *compiler) run(args ...string) (log string, err error) {
	return backend.RunCompiler(slices.Concat(c.command, args))
}

// either returns the words of the text that is for this compiler.
func (c *compiler) either(gcc, clang string) []string {
	if c.clang {
		return strings.Fields(clang)
	}
	return strings.Fields(gcc)
}
