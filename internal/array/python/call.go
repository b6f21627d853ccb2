package python

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/userfile"
)

// Call is a function with its arguments, and the array that its result is for.
type Call struct {
	*plan.Python
	Pos    diag.Pos
	Values []Value
	Seed   uint32

	Type  *dtype.Type
	Shape dtype.Shape
}

// Value is an array, or else a number.
type Value struct {
	Array  *contents.Array
	Number dtype.Number
}

// Ask has an interpreter answer a request.
type Ask func(*Request) *Answer

// Name is the function as a job names it.
func Name(function *plan.Python) string {
	return filepath.Base(function.Path) + ":" + function.Function
}

// Evaluate makes the call. play is the same for all calls that may share the function's results.
func (c *Call) Evaluate(ask Ask, play string) (*contents.Array, error) {
	request := &Request{Path: c.Path, Function: c.Function, Folder: c.Folder, Torch: c.Torch, Key: c.Key, Seed: c.Seed, Play: play}
	inputs, err := newSharedFile(&request.Inputs)
	if err != nil {
		return nil, err
	}
	defer inputs.Close()
	output, err := newSharedFile(&request.Output)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	if request.Args, err = c.writeArguments(inputs); err != nil {
		return nil, err
	}
	answer := ask(request)
	if answer.Problem != nil {
		return nil, c.explain(answer.Problem)
	}
	array, err := c.readResult(output, answer)
	return array, diag.Place(err, c.Pos)
}

// newSharedFile makes a file in memory, and gives the path by which another process opens it.
func newSharedFile(path *string) (*os.File, error) {
	fd, err := unix.MemfdCreate("gpujob-python", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("cannot share memory with Python: %w", err)
	}
	*path = userfile.PathOfOpen(uintptr(fd))
	return os.NewFile(uintptr(fd), *path), nil
}

func (c *Call) writeArguments(file *os.File) (args []Argument, _ error) {
	const alignment = 4096
	var end int64
	for _, value := range c.Values {
		if value.Array == nil {
			args = append(args, numberArgument(value.Number))
			continue
		}
		passed := value.Array.Type
		if !c.Torch {
			passed = passed.WithFloats(dtype.F32)
		}
		argument := Argument{Element: elementOf(passed), Shape: value.Array.Shape, Offset: int64(dtype.RoundUp(uint64(end), alignment))}
		if IsVector(passed) {
			argument.Element, argument.Shape = elementOf(passed.Fields[0].Type), append(slices.Clip(argument.Shape), int64(len(passed.Fields)))
		}
		args, end = append(args, argument), argument.Offset+value.Array.Shape.Count()*int64(passed.Size)
		if err := contents.CheckRoom(end); err != nil {
			return nil, err
		}
		if err := writeArray(file, argument.Offset, value.Array, passed); err != nil {
			return nil, err
		}
	}
	return args, file.Truncate(end + 1) // nothing cannot be mapped
}

func numberArgument(n dtype.Number) Argument {
	if n.Kind == dtype.F64 {
		return Argument{Float: strconv.FormatFloat(n.Float(), 'g', -1, 64)}
	}
	return Argument{Integer: n.String()}
}

func writeArray(file *os.File, offset int64, array *contents.Array, passed *dtype.Type) error {
	conversion := dtype.NewConversion(passed, array.Type)
	return contents.Parallel(array.Shape.Count(), func(span contents.Span) error {
		bytes := make([]byte, (span.End-span.First)*int64(array.Type.Size))
		if err := contents.Copy(bytes, array.Source, span); err != nil {
			return err
		}
		if passed != array.Type {
			wide := make([]byte, (span.End-span.First)*int64(passed.Size))
			conversion.Apply(wide, bytes)
			bytes = wide
		}
		_, err := file.WriteAt(bytes, offset+span.First*int64(passed.Size))
		return err
	})
}

func (c *Call) explain(p *Problem) error {
	problem := diag.At(c.Pos, "%s %s", Name(c.Python), p.Message).WithHint("%s", p.Hint)
	if p.Machine {
		problem.Class = diag.Machine
	}
	if p.File != "" {
		problem.Pos, problem.Source = diag.Pos{File: p.File, Line: p.Line}, p.Source
		problem.Hint = strings.TrimSpace(p.Hint + "\nit was called from " + c.Pos.String())
	}
	return problem
}

// readResult takes the numbers in order, with a struct's scalars side by side.
func (c *Call) readResult(file *os.File, answer *Answer) (*contents.Array, error) {
	leaves, count := c.Type.Leaves(), c.Shape.Count()
	scalar, isKnown := dtype.Named(answer.Kind)
	if given, needed := dtype.Shape(answer.Shape).Count(), count*int64(len(leaves)); given != needed || !isKnown {
		return nil, diag.New(diag.Job, "%s returned %s, in the shape %s, and the array takes %d", Name(c.Python),
			english.Plural(int(given), "number", ""), dtype.Shape(answer.Shape), needed)
	}
	returned := dtype.NewStruct("", []dtype.Field{{Type: scalar, Count: len(leaves)}})
	bytes, err := contents.Allocate(count * int64(c.Type.Size))
	if err != nil {
		return nil, err
	}
	conversion := dtype.NewConversion(c.Type, returned)
	return contents.Held(c.Type, c.Shape, bytes), contents.Parallel(count, func(span contents.Span) error {
		from := make([]byte, (span.End-span.First)*int64(returned.Size))
		if _, err := file.ReadAt(from, span.First*int64(returned.Size)); err != nil {
			return err
		}
		conversion.Apply(bytes[span.First*int64(c.Type.Size):], from)
		return c.checkIntegers(from, scalar.Kind, leaves, span.First)
	})
}

// checkIntegers refuses what only a cast could make an integer of, since that would hide a mistake in the function.
func (c *Call) checkIntegers(numbers []byte, kind dtype.Kind, leaves []dtype.Leaf, first int64) error {
	stride := kind.Size() * len(leaves)
	for n, leaf := range leaves {
		for at := n * kind.Size(); at < len(numbers) && !leaf.Kind.IsFloat() && leaf.Kind != kind; at += stride {
			if value := kind.Load(numbers[at:]); !leaf.Kind.Holds(value) {
				return diag.New(diag.Job, "%s returned %s for element %d%s, which is no %s", Name(c.Python), value, first+int64(at/stride), leaf.Path(), leaf.Kind).
					WithHint("round or wrap it in the function, as the kernel does")
			}
		}
	}
	return nil
}
