package hostcc

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/headers"
)

const (
	oldestSanitizingGCC = 11 // the first that tells volatile accesses from others
	oldestPatternGCC    = 12 // the first that can fill unset locals
)

// build is one module on its way through the compiler.
type build struct {
	request  *backend.Request
	compiler *compiler
	options  options
	wanted   *wanted
	text     string // the source, or for a library a directive that includes it

	// These are found out by compiling.
	followLanes bool
	splitShared bool // an `extern __shared__` array has several types
}

func newBuild(request *backend.Request) (*build, error) {
	c, err := openCompiler()
	if err != nil {
		return nil, err
	}
	if request.Sanitize && !c.clang && c.major < oldestSanitizingGCC {
		return nil, diag.New(diag.Machine, "--sanitize needs clang++ or at least g++ %d, and this is %s", oldestSanitizingGCC, c.name).
			WithHint("set CXX to a newer compiler")
	}
	return &build{request: request, compiler: c, options: sortOptions(request.Module.Options)}, nil
}

func (b *build) isLibrary() bool         { return b.request.Module.Kind == plan.Library }
func (b *build) path(name string) string { return filepath.Join(b.request.Scratch, name) }

func (b *build) run() (*backend.Output, error) {
	file := manifest.File{}
	var fetching errgroup.Group
	fetching.Go(func() (err error) {
		file.Runtime, err = b.compiler.runtime()
		return err
	})
	object, err := b.compile()
	// A machine that cannot build the runtime is the likelier cause of both failures.
	if err := fetching.Wait(); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	image := device.Image{Compiler: b.compiler.name}
	if err := b.wanted.describe(object, &image); err != nil {
		return nil, err
	}
	if file.ELF, err = b.link(object, file.Runtime); err != nil {
		return nil, err
	}
	file.Manifest = manifest.Manifest{ABI: ABI(), WarpSize: b.request.Target.WarpSize, Sanitized: b.request.Sanitize}
	if err := object.locate(file.ELF, &file.Manifest); err != nil {
		return nil, err
	}
	if image.Code, err = file.Bytes(); err != nil {
		return nil, err
	}
	read, err := backend.ReadDepfile(b.request.Scratch)
	return &backend.Output{Image: image, Read: read}, err
}

// compile makes the object file, again each time that it learns something about the source.
func (b *build) compile() (*object, error) {
	if err := backend.WriteFiles(b.path("include"), ownHeaders().Files()); err != nil {
		return nil, err
	}
	if err := b.readSource(); err != nil {
		return nil, err
	}
	for {
		log, err := b.translate()
		if errors.Is(err, backend.ErrRejected) {
			if b.repair(log) {
				continue
			}
			return nil, b.explain(log)
		}
		if err != nil {
			return nil, err
		}
		object, err := readObject(b.path("module.o"), b.request.Sanitize)
		if err != nil || b.followLanes || !object.needs("gpujob_warp_converged") {
			return object, err
		}
		b.followLanes = true
	}
}

func (b *build) readSource() error {
	module := b.request.Module
	var text, mentions string
	if b.isLibrary() {
		path, err := filepath.Abs(module.Files[0].Text)
		if err != nil {
			return err
		}
		contents, err := os.ReadFile(path)
		if err != nil {
			return diag.At(module.Files[0].Pos, "%v", err)
		}
		text = backend.Defines(module.Defines) + b.request.Preincludes
		mentions = text + string(contents)
		text += "#include \"" + path + "\"\n"
		b.wanted = &wanted{}
	} else {
		text, b.wanted = backend.AlignmentFirst(b.request.Source.Text), wantedIn(b.request)
		mentions = text + b.wanted.entries()
	}
	mentions += strings.Join(module.Options, " ")
	b.text = backend.Opening(module) + headers.Shielded(prelude(mentions, b.hasHostCode()), module.Options) + text + "\n"
	return nil
}

func (b *build) hasHostCode() bool {
	return b.isLibrary() || b.request.Module.Whole || strings.Contains(b.request.Source.Text, "<<<") ||
		strings.Contains(b.request.Source.Text, "hipLaunchKernel")
}

// translate runs the compiler.
func (b *build) translate() (log string, err error) {
	source, text := b.path("module.cc"), b.text+b.wanted.entries()
	if b.isLibrary() {
		text += headers.Include("pending_error.h")
	}
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		return "", err
	}
	flags := b.compileFlags()
	depfile := backend.DepfileOptions(b.request.Scratch)
	for _, stage := range b.stages() {
		output := b.path(stage.file)
		if log, err := b.compiler.run(slices.Concat(flags, depfile, stage.flags, []string{"-o", output, source})...); err != nil {
			return log, err
		}
		contents, err := os.ReadFile(output)
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(output, []byte(stage.edit(string(contents))), 0o600); err != nil {
			return "", err
		}
		source, depfile = output, nil
	}
	return b.compiler.run(slices.Concat(flags, depfile, []string{"-c", "-o", b.path("module.o"), source})...)
}

// stage is a form of the module on which the compiler stops, so that it can be edited.
type stage struct {
	file  string
	flags []string
	edit  func(string) string
}

func (b *build) stages() (stages []stage) {
	// What is not C++ is rewritten after preprocessing, when no macro can hide it.
	if b.hasHostCode() || b.splitShared {
		stages = append(stages, stage{"module.ii", []string{"-E"}, func(text string) string { return rewrite(text, b.splitShared) }})
	}
	if b.request.Sanitize && b.compiler.clang {
		stages = append(stages, stage{"module.ll", strings.Fields("-S -emit-llvm -Xclang -disable-llvm-passes"), checkCopies})
	}
	return stages
}

// repair reports whether a failed compile is worth trying again.
func (b *build) repair(log string) bool {
	twoTypes := regexp.MustCompile(`conflicting declaration '[^']*\[\]|redeclaration of '\w+' with a different type`)
	if !b.splitShared && twoTypes.MatchString(log) {
		b.splitShared = true
		return true
	}
	return b.wanted.repair(log)
}

func (b *build) link(object *object, runtime []byte) ([]byte, error) {
	objectPath, runtimePath, output := b.path("module.o"), b.path("runtime.so"), b.path("module.so")
	if err := errors.Join(os.WriteFile(objectPath, object.adjusted(), 0o600), os.WriteFile(runtimePath, runtime, 0o600)); err != nil {
		return nil, err
	}
	args := slices.Concat([]string{objectPath, runtimePath, "-o", output}, b.linkFlags())
	log, err := b.compiler.run(slices.Concat(args, b.placementFlags(object))...)
	if errors.Is(err, backend.ErrRejected) && strings.Contains(log, placementOption) { // not every linker has it
		log, err = b.compiler.run(args...)
	}
	if errors.Is(err, backend.ErrRejected) {
		return nil, b.explainLink(log)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}
