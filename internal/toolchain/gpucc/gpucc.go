// Package gpucc is what the AMD and the NVIDIA backend share: the headers that let one source serve both, the
// probes that describe what a job wants from a module, and the binding of their run-time compilers.
package gpucc

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/headers"
)

// Compiler is one of the vendors' compilers, set up for a request.
type Compiler struct {
	Name    string // with its version
	Headers headers.Set
	Repairs []Repair
	// Run compiles a unit. If the error is backend.ErrRejected, the result's Log says why.
	Run func(Unit) (Result, error)
}

// Unit is all that a compiler is given.
type Unit struct {
	Text    string
	Headers map[string]string // by the names that they are included under
}

// Result is what a compiler made.
type Result struct {
	Output []byte
	Log    string
	Read   []string
}

// build compiles a module's source, and describes the kernels and globals that the job wants.
func (c *Compiler) build(request *backend.Request) (*backend.Output, error) {
	wanted := wantedIn(request)
	result, err := c.compileWith(request, wanted, wanted.probes)
	if err != nil {
		return nil, err
	}
	object, err := objectFor(result.Output, request.Target)
	if err != nil {
		return nil, err
	}
	image, err := wanted.describe(object)
	if err != nil {
		return nil, err
	}
	image.Compiler = c.Name
	return &backend.Output{Image: *image, Read: result.Read}, nil
}

// emit compiles a module's source with the template instances that it names, and with nothing of gpujob's left in it.
func (c *Compiler) emit(request *backend.Request) ([]byte, error) {
	wanted := wantedIn(request)
	result, err := c.compileWith(request, wanted, wanted.instances)
	return result.Output, err
}

// compileWith compiles the source, followed by generated code that refers to what is wanted.
func (c *Compiler) compileWith(request *backend.Request, wanted *wanted, references func() string) (Result, error) {
	source := draft{own: "#include <gpujob/probe.h>\n", text: request.Source.Text}
	for {
		result, err := c.compile(request, &source, references())
		if !errors.Is(err, backend.ErrRejected) {
			return result, err
		}
		log, refused := wanted.splitLog(result.Log)
		if len(refused) == 0 {
			return result, explain(request, log)
		}
		if wanted.noteManaged(refused) {
			continue
		}
		if !wanted.names.SpellOut(refused) {
			return result, wanted.names.Refusals(refused)
		}
	}
}

// explain returns the errors in a source module's log.
func explain(request *backend.Request, log string) error {
	problems := diag.All(request.Source.Explain(backend.CompileErrors(log, request.Module.Pos)))
	templateLibrary := regexp.MustCompile(`^(cub|hipcub|rocprim|thrust)/`)
	advice := ""
	switch {
	case request.Module.Offline:
	case slices.ContainsFunc(request.Source.Missing, func(h plan.Name) bool { return templateLibrary.MatchString(h.Text) }):
		advice = "kernels that use Thrust, rocPRIM or that part of CUB need `compiler: offline`"
	case request.Module.Whole && regexp.MustCompile(`file not found|open source file|/include/c\+\+/`).MatchString(log):
		advice = "a run-time compiler cannot read the host's headers: give `compiler: offline`, or leave `extract` out"
	}
	problems[0].Hint = strings.TrimSpace(problems[0].Hint + "\n" + advice)
	return problems
}

// draft is source on its way to a compiler.
type draft struct {
	own    string // follows gpujob's headers, as one of them
	before string // between gpujob's headers and the text
	text   string
	beside string // the text of files that it includes
}

// compile runs the compiler, and again after each repair that its complaints call for.
func (c *Compiler) compile(request *backend.Request, source *draft, after string) (Result, error) {
	files := c.Headers.Files()
	for {
		mentions := source.before + source.text + source.beside + after + strings.Join(request.Module.Options, " ")
		text := backend.Opening(request.Module) + headers.Shielded(c.Headers.Prelude(mentions)+source.own, request.Module.Options) + source.before + source.text + "\n" + after
		result, err := c.Run(Unit{Text: text, Headers: files})
		result.Log = strings.ReplaceAll(regexp.MustCompile(`gpujob::as<([^<>]*)>`).ReplaceAllString(result.Log, "$1"), renamed, "")
		if !errors.Is(err, backend.ErrRejected) || !repair(source, c.Repairs, result.Log) {
			return result, err
		}
	}
}

// renamed begins the names that the headers put in the place of a vendor's own.
const renamed = "gpujob__"

// buildLibrary compiles a module's one file, host code and all.
func (c *Compiler) buildLibrary(request *backend.Request) (*backend.Output, error) {
	file := request.Module.Files[0]
	path, err := filepath.Abs(file.Text)
	if err != nil {
		return nil, err
	}
	source := draft{before: backend.Defines(request.Module.Defines) + request.Preincludes, text: "#include \"" + path + "\"\n"}
	for _, file := range includedBy(Unit{Text: "#include <" + filepath.Base(path) + ">"}, append([]string{filepath.Dir(path)}, request.Module.Include...)) {
		contents, _ := os.ReadFile(file) // the compiler reports one that cannot be read
		source.beside += string(contents) + "\n"
	}
	result, err := c.compile(request, &source, "#include <gpujob/pending_error.h>\n")
	if errors.Is(err, backend.ErrRejected) {
		folder := filepath.Dir(path) + "/"
		asWritten := regexp.MustCompile(`(?m)(^| )` + regexp.QuoteMeta(folder))
		written, _ := filepath.Split(file.Text)
		log := asWritten.ReplaceAllString(result.Log, "${1}"+strings.ReplaceAll(written, "$", "$$"))
		return nil, backend.CompileErrors(log, file.Pos)
	}
	if err != nil {
		return nil, err
	}
	return &backend.Output{Image: device.Image{Code: result.Output, Compiler: c.Name}, Read: result.Read}, nil
}
