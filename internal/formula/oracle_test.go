package formula_test

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/formula/matmul"
	"github.com/gpujob/gpujob/internal/testenv"
)

func same(a, b dtype.Number) bool {
	return a == b || a.Kind == b.Kind && math.IsNaN(a.Float()) && math.IsNaN(b.Float())
}

func TestBlocksAgreeWithTheInterpreter(t *testing.T) { agreeWithTheInterpreter(t) }

func TestTablesAgreeWithTheInterpreter(t *testing.T) {
	defer formula.Tabulating(0, 200, matmul.Kernels[0])()
	agreeWithTheInterpreter(t)
}

func agreeWithTheInterpreter(t *testing.T) {
	t.Helper()
	w := modelWorld()
	rapid.Check(t, func(t *rapid.T) {
		x := terms(rapid.Bool().Draw(t, "safe")).Draw(t, "term")
		t.Log(x.text)
		program, err := w.compile(x.text)
		if err != nil {
			if s := new(state); x.eval(s).Kind != dtype.None && !s.failed {
				t.Fatal(err)
			}
			return
		}
		evaluator := program.Bind(&w.in).Open(contents.Span{End: modelRows * modelCols})
		defer evaluator.Close()
		for range 2 {
			n := rapid.SampledFrom([]int{contents.Block, 100, 1, 5}).Draw(t, "n")
			first := rapid.Int64Range(0, int64(modelRows*modelCols-n)).Draw(t, "first")
			wanted := everyNth(n, rapid.SampledFrom([]int{0, 2, 50}).Draw(t, "gap"))
			values, err := evaluator.Eval(first, n, wanted)
			want, culprit := interpret(x, first, n, wanted)
			if err != nil || culprit >= 0 {
				if culprit < 0 || err == nil || program.PerElement() && !strings.Contains(err.Error(), fmt.Sprintf("i = %d,", culprit)) {
					t.Fatalf("got the error %v, and the first element to fail is %d", err, culprit)
				}
				continue
			}
			for lane, value := range want {
				if got := numberAt(program.Kind(), values, lane); !same(got, value) {
					t.Fatalf("element %d is %v, want %v", first+int64(lane), got, value)
				}
			}
		}
	})
}

func everyNth(lanes, gap int) []bool {
	if gap == 0 {
		return nil
	}
	wanted := make([]bool, lanes)
	for lane := range wanted {
		wanted[lane] = lane%gap == 1
	}
	return wanted
}

// interpret returns the values by lane, and the first element that fails or -1.
func interpret(x term, first int64, n int, wanted []bool) (map[int]dtype.Number, int64) {
	values := map[int]dtype.Number{}
	for lane := range n {
		if wanted == nil || wanted[lane] {
			s := &state{i: first + int64(lane)}
			values[lane] = x.eval(s)
			if s.failed {
				return nil, s.i
			}
		}
	}
	return values, -1
}

func TestFormulasAgreeWithCpp(t *testing.T) {
	compiler, err := exec.LookPath("c++")
	testenv.Need(t, err)
	const formulas, gap = 200, 41
	var batch []term
	source := "#include \"prelude.h\"\nvoid each(void (*f)(I, I, I)) {\n" +
		fmt.Sprintf("  for (I i = 0; i < %d; i += %d) f(i, i / %d, i %% %[3]d);\n}\nint main() {\n", modelRows*modelCols, gap, modelCols)
	for seed := range formulas {
		batch = append(batch, terms(true).Example(seed))
		source += fmt.Sprintf("  each([](I i, I row, I col) { print(wide(%s)); });\n", batch[seed].cpp)
	}
	folder := t.TempDir()
	binary := filepath.Join(folder, "oracle")
	if log, err := exec.Command(compiler, "-std=c++17", "-w", "-fwrapv", "-ffp-contract=off", "-frounding-math", "-Itestdata", "-o", binary,
		testenv.Write(t, folder, "oracle.cpp", source+"}\n")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	output, err := exec.Command(binary).Output()
	if err != nil {
		t.Fatal(err)
	}
	printed, w := bytes.NewReader(output), modelWorld()
	for _, x := range batch {
		values := w.mustEvaluate(t, x.text)
		for i := int64(0); i < modelRows*modelCols; i += gap {
			var typeName string
			want := dtype.Number{Kind: x.kind}
			if _, err := fmt.Fscanln(printed, &typeName, &want.Bits); err != nil {
				t.Fatal(err)
			}
			if interpreted := x.eval(&state{i: i}); typeName != x.kind.String() || !same(values[i], want) || !same(interpreted, want) {
				t.Fatalf("%s\nat %d: C++ gives the %s %v, the evaluator %v and the interpreter %v", x.text, i, typeName, want, values[i], interpreted)
			}
		}
	}
}
