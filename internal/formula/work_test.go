package formula_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

func TestWhatAProgramDependsOn(t *testing.T) {
	for text, want := range map[string]string{
		"len(A) + sizeof(P)":                 "constant",
		"pass":                               "",
		"sum(k for k in range(1 << 60))":     "",
		"sum(A) + A[0] + sorted(F)[0]":       "A F ",
		"sum(actual) + len(M)":               "actual ",
		"0 ? actual[i] : 1":                  "actual element ",
		"uniform(0, 1)":                      "element ",
		"bincount(A)[0] + permutation(3)[0]": "A element ",
	} {
		program, got := sampleWorld().mustCompile(t, text), ""
		for _, read := range program.Reads() {
			got += read.Array + " "
		}
		if program.UsesActual() {
			got += "actual "
		}
		if program.PerElement() {
			got += "element "
		}
		if _, ok := program.Constant(); ok {
			got += "constant"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestHowMuchIsRead(t *testing.T) {
	const rows, cols = 50, 100
	for text, want := range map[string]int64{
		"A[i] + A[row][col] * 2":                2 * rows * cols, // streamed, in each of two evaluations
		"A[i] - A[7]":                           2*rows*cols + 2,
		"A[i] / sum(A)":                         4 * rows * cols,
		"cumsum(A)[i] + cumsum(A)[i / 2]":       2 * rows * cols,
		"A[i] + A[i / 2]":                       rows * cols, // held, and so read once
		"i < 0 ? sum(A) + A[i] + A[col] : 1":    0,
		"sum(A[i] * k for k in range(col % 3))": 2 * rows * cols,
	} {
		array, read := counting(arrayOf(dtype.F32, dtype.Shape{rows, cols}, dtype.Int))
		w := over(rows, cols).with("A", array)
		w.mustEvaluate(t, text)
		w.mustEvaluate(t, text)
		if read.Load() != want {
			t.Errorf("%s read %d elements, want %d", text, read.Load(), want)
		}
	}
}

func TestEveryTypeReadsTheSameAnywhere(t *testing.T) {
	for kind := dtype.I8; kind <= dtype.Ptr; kind++ {
		value := func(i int64) dtype.Number { return kind.Cast(dtype.Int(37*i - 100)) }
		for _, text := range []string{"A[i]", "A[i + 0]", "i == 2 ? A[2] : A[i]"} {
			for i, got := range over(6).with("A", arrayOf(kind, dtype.Shape{6}, value)).mustEvaluate(t, text) {
				if got != value(int64(i)) {
					t.Errorf("%s of %s at %d is %s, want %s", text, kind, i, got, value(int64(i)))
				}
			}
		}
	}
}

func TestASumHasOneOrder(t *testing.T) {
	const terms = 5*contents.Block + 77
	value := func(k int64) dtype.Number { return dtype.Float(math.Ldexp(1/float64(k+3), int(k%40))) }
	var want float64
	for first, n := range (contents.Span{End: terms}).Blocks() {
		var run float64
		for k := range int64(n) {
			run += value(first + k).Float()
		}
		want += run
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		w := over(2, 50).with("A", arrayOf(dtype.F64, dtype.Shape{terms}, value))
		for _, text := range []string{"sum(A)", "sum(A[k] for k in range(len(A)))", "sum(A[k + 0 * i] for k in range(len(A)))", "sum(A[k + 0 * row] for k in range(len(A)))"} {
			if got := w.mustEvaluate(t, text)[99].Float(); got != want {
				t.Errorf("%s on %d cores is %v, want %v", text, cores, got, want)
			}
		}
	}
}

// Each of these would take days if its inner or skipped reduction were worked out for every element and term.
func TestReductionsAreNotRepeated(t *testing.T) {
	const cols = 1 << 16
	for text, want := range map[string]int64{
		"sum(max(d + row for d in range(65536)) - c for c in range(65536))": cols * (cols + 1) / 2,
		"i < 0 ? sum(k for k in range(1 << 60)) : 5":                        5,
		"col == 65535 ? sum(1 for k in range(65535 - col << 40)) : 1":       0,
	} {
		if got := over(2, cols).mustEvaluate(t, text)[2*cols-1]; got != dtype.Int(want) {
			t.Errorf("%s is %s, want %d", text, got, want)
		}
	}
}

func TestValueFollowsItsInputs(t *testing.T) {
	w := over().with("A", listOf(dtype.I32, 5, 6, 7))
	w.Variables = []string{"j", "k"}
	program := w.mustCompile(t, "sum(A[k] + j for n in range(100_000))")
	for k, want := range []string{"600000 <nil>", "700000 <nil>", "800000 <nil>", "job:1:5: index 3 is out of range for A, which has 3 elements"} {
		w.in.Variables = []int64{1, int64(k)}
		value, err := program.Value(&w.in)
		if got := fmt.Sprint(value, err); got != want && (err == nil || err.Error() != want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

type unreadable struct{}

var errUnreadable = errors.New("the array cannot be read")

func (u unreadable) Open(contents.Span) contents.Reader { return u }
func (unreadable) Read(int64, int) ([]byte, error)      { return nil, errUnreadable }
func (unreadable) Close()                               {}

func TestAnArraysErrorIsPassedOn(t *testing.T) {
	for _, text := range []string{"A[i]", "i / A[0]", "A[i / 2]", "sum(A)", "sorted(A)[i]", "cumsum(A)[0]", "bincount(A)[i]", "sum(k for k in range(0, 9, A[i]))"} {
		w := over(3000).with("A", &contents.Array{Type: dtype.I32.Type(), Shape: dtype.Shape{3000}, Source: unreadable{}})
		if _, err := w.evaluate(text); !errors.Is(err, errUnreadable) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
