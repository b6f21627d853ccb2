package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/formula/matmul"
)

// noise has values of very different sizes, so that any other order of a sum shows.
func noise(kind dtype.Kind, shape ...int64) *contents.Array {
	random := rand.New(rand.NewPCG(uint64(kind), uint64(shape[0])))
	return arrayOf(kind, shape, func(int64) dtype.Number {
		if !kind.IsFloat() {
			return kind.Cast(dtype.Int(random.Int64()))
		}
		return dtype.Float(math.Ldexp(random.NormFloat64(), -random.IntN(12)))
	})
}

func productWorld(shape ...int64) *world {
	const side = 44
	w := over(shape...)
	for name, kind := range map[string]dtype.Kind{"A": dtype.F32, "B": dtype.BF16, "H": dtype.F16, "D": dtype.F64, "Q": dtype.I8, "W": dtype.I64, "U": dtype.U64} {
		w.with(name, noise(kind, side, side)).with(name+"3", noise(kind, 3, side, side)).with(name+"L", noise(kind, 2200, 9))
	}
	special := noise(dtype.F32, side, side)
	bytes, _ := special.Whole()
	for n, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		dtype.F32.Store(bytes[4*(50+300*n):], dtype.Float(v))
	}
	w.Variables, w.in.Variables = []string{"pass"}, []int64{2}
	w.Actual, w.in.Actual = true, noise(dtype.F32, shape...)
	return w.with("S", special)
}

// agree holds a formula with tables to the same without, in its bits or its error, and returns how the tables are computed.
func agree(t rapid.TB, w *world, text string, slab int64, kernel *matmul.Kernel) []string {
	t.Helper()
	undo := formula.Tabulating(math.Inf(1), slab, kernel)
	want, wantErr := w.evaluate(text)
	undo()
	defer formula.Tabulating(0, slab, kernel)()
	got, err := w.evaluate(text)
	if fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("%s: got the error %v, want %v", text, err, wantErr)
	}
	for n := 0; err == nil && n < len(want); n++ {
		if !same(got[n], want[n]) {
			t.Fatalf("%s with %s in slabs of %d: element %d is %v, want %v", text, kernel.Name, slab, n, got[n], want[n])
		}
	}
	program, err := w.compile(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return program.Bind(&w.in).Tables()
}

const (
	score  = "sum(A3[i0][i1][d] * B3[i0][k][d] for d in range(16)) / 4"
	weight = "exp(" + score + ")"
)

func TestTablesKeepEveryBit(t *testing.T) {
	matrix, batch, flat := []int64{21, 37}, []int64{3, 20, 18}, []int64{21 * 37}
	for _, c := range []struct {
		way   string
		shape []int64
		text  string
	}{
		{"product", matrix, "sum(A[row][k] * B[k][col] for k in range(40))"},
		{"product", matrix, "sum(H[col][k] * A[k][row] for k in range(40))"},
		{"product", matrix, "sum(D[row][k] * A[k][col] for k in range(43, 2, -2))"},
		{"product", matrix, "sum(Q[row][k] * Q[k][col] for k in range(40))"},
		{"product", matrix, "sum(W[row][k] * Q[k][col] for k in range(40))"}, // too large for f64
		{"product", matrix, "sum(Q[row][k] * A[k][col] for k in range(10 * pass))"},
		{"product", matrix, "sum(S[row][k] * S[k][col] for k in range(40))"},
		{"product", matrix, "sum(k <= row ? A[row][k] * S[k][col] : 0 for k in range(40))"},
		{"product", matrix, "sum(select(k % 3, 0.0, -(Q[row][k] * Q[k][col])) for k in range(40))"},
		{"product", matrix, "max(0, 2 * sum(0.1 * A[row][k] * f16(B[k][col]) for k in range(40)) + A[0][col])"},
		{"product", matrix, "1e-7 * sum(abs(A[row][k] * B[k][col]) for k in range(40))"},
		{"product", matrix, "sum(A[row][k] * B[k][col] for k in range(row + 1))"},
		{"product", matrix, "sum(A[row][k] * B[k][col] for k in range(row, row + 9))"},
		{"product", matrix, "sum(actual[row][k] * cos(k * col) for k in range(37))"},
		{"product", matrix, "col > 8 ? sum(A[row][k] * B[k][col - 9] for k in range(40)) : 1"},
		{"product", matrix, "sum(A[row][k] * B[k][col + 9] for k in range(40))"}, // an error
		{"product", matrix, "sum(A[row][col] * B[col][i % 37] for col in range(40))"},
		{"product", []int64{9, 8}, "sum(DL[k][row] * AL[k][col] for k in range(2100))"},
		{"product", []int64{5, 4}, "sum(sum(DL[k][row + j] * AL[k][col + j] for j in range(2)) for k in range(1100))"},
		{"product", []int64{5, 4}, "sum(sum(DL[k][row + j] * AL[k][col + j] for k in range(1100)) for j in range(2))"},
		{"product", flat, "sum(A[i / 37 * 44 + k] * B[k * 44 + i % (74 / 2)] for k in range(40))"},
		{"product", batch, "sum(H3[i0][i1][k] * H3[i0][i2][k] for k in range(44))"},
		{"product", batch, "sum(A[i1][k] * B[k][i2] for k in range(44))"},
		{"product", []int64{20, 3, 18}, "sum(A3[i1][i0][k] * D3[i1][k][i2] for k in range(44))"},
		{"product", []int64{5, 9, 12}, "sum(sum(sum(A3[c][i1 + r][2 * i2 + s] * D3[c][i0][3 * r + s] for s in range(3)) for r in range(3)) for c in range(3))"},
		{"product", []int64{5, 9, 12}, "sum(sum(i1 + r >= 0 && i2 + s >= 0 ? A[i1 + r][i2 + s] * B[i0][3 * r + s + 4] : 0 for s in range(-1, 2)) for r in range(-1, 2))"},
		{"product", []int64{5, 9, 12}, "sum(A3[k / 9][i1 + k / 3 % 3][i2 + k % 3] * B[i0][k] for k in range(27))"},
		{"product", batch, "sum(" + weight + " * H3[i0][k][i2] for k in range(30))"},
		{"product", batch, "sum(exp(" + score + " - max(" + score + " for k in range(i1 + 1))) * H3[i0][k][i2] for k in range(i1 + 1))"},
		{"fold", batch, "A3[i0][i1][i2] / sum(" + weight + " for k in range(30))"},
		{"fold", batch, "min(sum(Q[i1][d] * Q[k][d] for d in range(9)) for k in range(i0, i1 + 3))"},
		{"fold", batch, "sum(" + weight + " * H3[i0][k][i2] * A[i1][i2] for k in range(30))"},
		{"fold", []int64{3}, "max(sum(A[k / 37][j] * B[j][k % 37] for j in range(40)) for k in range(37 * 40))"},
		{"values", matrix, "A[row][col] / sum(A[r][col] for r in range(44))"},
		{"values", matrix, "A[row][col] - max(S[row][c] for c in range(44))"},
		{"values", matrix, "row * pow(10000, -col / 37.0)"},
		{"values", matrix, "sum(U[row][k] * Q[k][3] for k in range(40))"},
		{"values", matrix, "col > 0 ? sum(A[k][col - 1] for k in range(40)) : 0"},
		{"", matrix, "sum(A[row][k] * uniform(0, 1) * B[k][col] for k in range(40))"},
		{"", []int64{9, 8}, "sum(DL[k][row] * AL[k][col] for k in range(row, 2100))"}, // whose runs begin at different terms
		{"", matrix, "min(" + strings.ReplaceAll(score, "i0", "0") + " for k in range(row))"},
	} {
		w := productWorld(c.shape...)
		for n, slab := range []int64{1 << 22, 3000, 50} {
			ways := agree(t, w, c.text, slab, matmul.Kernels[n%len(matmul.Kernels)])
			if c.way != "" && !slices.Contains(ways, c.way) || c.way == "" && ways != nil {
				t.Errorf("%s has the tables %q, want %q", c.text, ways, c.way)
			}
		}
	}
}

func TestAnyProductKeepsEveryBit(t *testing.T) {
	worlds := []*world{productWorld(2, 9, 12), productWorld(8, 5, 6), productWorld(5, 1, 40)}
	rapid.Check(t, func(t *rapid.T) {
		choose := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "choice") }
		index := func() string {
			return choose("i0", "i1", "i2", "k", "k", "j", "i2 + j", "i1 - 1", "i % 2", "i / 10", "i2 / 2", "k + pass", "43 - k")
		}
		factor := func() string {
			return fmt.Sprintf(choose("%s", "%s", "%s", "sin(%s)", "(k < i1) * %s"), choose("A", "D", "Q", "H", "S", "W")+"["+index()+"]["+index()+"]")
		}
		term := fmt.Sprintf(choose("%s", "%s", "abs(%s)", "-(%s)", "f64(%s)", "i1 > 0 ? %s : 0", "k > i2 + j ? 0.0 : %s"), factor()+" * "+factor())
		text := fmt.Sprintf("%s(sum(%s for k in range(%s)) for j in range(%s))", choose("sum", "sum", "max"), term,
			choose("7", "1", "i1 + 2", "j, 9", "8, 0, -3"), choose("1", "3", "i0 + 1"))
		agree(t, rapid.SampledFrom(worlds).Draw(t, "world"), text, rapid.SampledFrom([]int64{1 << 22, 1000, 1}).Draw(t, "slab"),
			rapid.SampledFrom(matmul.Kernels).Draw(t, "kernel"))
	})
}

func TestAnEvenlySpacedLoadReadsWhatAListOfOffsetsDoes(t *testing.T) {
	w := productWorld(30, 40)
	rapid.Check(t, func(t *rapid.T) {
		index := func() string {
			return rapid.SampledFrom([]string{"row", "col", "k", "col + k", "col - 2", "2 * col", "43 - col", "-row + 30 + k", "pass", "i - 40 * row",
				"col * (1 << 62)", "k * 5 - 3"}).Draw(t, "index")
		}
		array, a, b := rapid.SampledFrom([]string{"A", "B", "Q", "U", "D"}).Draw(t, "array"), index(), index()
		form := rapid.SampledFrom([]string{"sum(%s for k in range(3))", "sum(%s for k in range(col %% 3))", "sum(col > 1 && col < 20 ? %s : 0 for k in range(2))",
			"col == 3 ? sum(k > 0 && k < 9 ? %s : 0 for k in range(40)) : 0"}).Draw(t, "form")
		got, err := w.evaluate(fmt.Sprintf(form, fmt.Sprintf("%s[%s][%s]", array, a, b)))
		want, wantErr := w.evaluate(fmt.Sprintf(form, fmt.Sprintf("%s[(%s) | 0][(%s) | 0]", array, a, b)))
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !slices.Equal(got, want) {
			t.Fatalf("%s[%s][%s] in %s: the values or the errors differ: %v, %v", array, a, b, form, err, wantErr)
		}
	})
}

func TestASampleDoesNotPayForTheWholeProduct(t *testing.T) {
	const size = 1 << 20 // the whole would take days
	w := over(size, size)
	evaluator := w.mustCompile(t, "sum((row + k) * (k - col) for k in range(100))").Bind(&w.in).Open(contents.Span{End: size * size})
	defer evaluator.Close()
	for row := range int64(2000) {
		wanted := make([]bool, contents.Block)
		wanted[0] = true
		values, err := evaluator.Eval(row*500*size, contents.Block, wanted)
		if want := 500*row*4950 + 328350; err != nil || values.Ints[0] != want {
			t.Fatalf("row %d gives %v, %v; want %d", 500*row, values.Ints[0], err, want)
		}
	}
}

func TestOneRowDoesNotPayForEveryRowsSum(t *testing.T) {
	const rows = 1 << 22 // all would take hours
	evaluator := over(rows, 1024).mustCompile(t, "sum(row + k for k in range(1 << 21))").Bind(nil).Open(contents.Span{End: rows * 1024})
	defer evaluator.Close()
	values, err := evaluator.Eval(5*1024, contents.Block, nil)
	if want := int64(5<<21 + 1<<20*(1<<21-1)); err != nil || values.Ints[7] != want {
		t.Errorf("got %v, %v; want %d", values.Ints[7], err, want)
	}
}

// BenchmarkWholeArray evaluates every element, on all cores.
func BenchmarkWholeArray(b *testing.B) {
	const dot = "exp(sum(X[i0][i1][d] * X[i0][k][d] for d in range(64)) / 8)"
	for _, c := range []struct {
		name  string
		shape []int64
		text  string
	}{
		{"product", []int64{2048, 2048}, "sum(A[row][k] * A[k][col] for k in range(2048))"},
		{"batched f16, transposed", []int64{8, 512, 512}, "sum(H[i0][i1][k] * H[i0][i2][k] for k in range(512))"},
		{"attention", []int64{8, 1024, 64}, "sum(" + dot + " * X[i0][k][i2] for k in range(1024)) / sum(" + dot + " for k in range(1024))"},
		{"convolution", []int64{64, 128, 128}, "sum(sum(sum(C[c][i1 + r][i2 + s] * C[i0][c][3 * r + s] for s in range(3)) for r in range(3)) for c in range(64))"},
		{"blur", []int64{2040, 2040}, "sum(sum(A[row + r][col + s] * A[r][s] for s in range(5)) for r in range(5))"},
		{"matrix times vector", []int64{2048}, "sum(A[i][k] * A[0][k] for k in range(2048))"},
		{"softmax", []int64{2048, 2048}, "exp(A[i]) / sum(exp(A[row][k]) for k in range(2048))"},
		{"normal", []int64{2048, 2048}, "normal(0, 3)"},
		{"uniform", []int64{2048, 2048}, "uniform(0, 3)"},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := over(c.shape...).with("A", noise(dtype.F32, 2048, 2048)).with("H", noise(dtype.F16, 8, 512, 512)).
				with("X", noise(dtype.F32, 8, 1024, 64)).with("C", noise(dtype.F32, 64, 130, 130))
			program := w.mustCompile(b, c.text)
			for b.Loop() {
				bound := program.Bind(&w.in)
				if err := contents.Parallel(w.Over.Shape.Count(), func(span contents.Span) (err error) {
					evaluator := bound.Open(span)
					defer evaluator.Close()
					for first, n := range span.Blocks() {
						if _, err = evaluator.Eval(first, n, nil); err != nil {
							break
						}
					}
					return err
				}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
