package formula_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
)

// mistake is a formula with @ where its first error must point, and words that the error must have.
type mistake struct{ marked, says string }

func (m mistake) check(t *testing.T, run func(text string) error) {
	t.Helper()
	err := run(strings.Replace(m.marked, "@", "", 1))
	if err == nil {
		t.Errorf("%.80s: no error", m.marked)
		return
	}
	if first := diag.All(err)[0]; first.Class != diag.Job || first.Pos != locate(strings.Index(m.marked, "@")) || !strings.Contains(first.Error(), m.says) {
		t.Errorf("%.80s: got %v\nwant %q at the mark", m.marked, err, m.says)
	}
}

var syntaxMistakes = []mistake{
	{"@", "ends where a number"}, {"1 +@ ", "ends where a number"}, {"@(i + 1", "never closed"}, {"A@[i", `"]" is missing`}, {"1@)", "closes nothing"},
	{"i @& 1 == 0", "parentheses"}, {"a == 1 @| b", "parentheses"}, {"a < b @< c", "parentheses"}, {"a @== b < c", "parentheses"},
	{"@017", "write 17, or 0o17"}, {"@3x", "not a number"}, {"@1__0", "not a number"}, {"@1.2.3", "not a number"}, {"@1uu", "not a number"},
	{"@18446744073709551616", "too large"}, {"@1e999", "too large"}, {"@1e39f", "too large for f32"},
	{"@“i”", "smart"}, {"1@\u00a0+ 2", "non-breaking space"}, {"1 @− 2", "minus"}, {"1 @– 2", "dash"}, {"@\u200bi", "invisible"},
	{"2 @× 3", "type *"}, {"@（1)", "type ("}, {"@é", "outside ASCII"}, {"@'i'", "quote"},
	{"2 @** 3", "pow("}, {"a @= 1", "=="}, {"a @and b", "&&"}, {"(a @or b)", "||"}, {"@not a", "write !"}, {"7 @// 2", "divides"},
	{"a @if b else c", "select("}, {"(@float)i", "float(x)"}, {"M[1@, 2]", "M[r][c]"}, {"a ? b@", `":"`}, {"1 @2", "an operator"}, {"A[0].@", "field"},
	{"k @for k in range(3)", "inside a reduction"}, {"sum(k for k in @A)", "range(N)"}, {"sum(k for k in @range())", "1 to 3"},
	{"sum(i for @i in range(3))", "reserved"}, {"sum(k for k in range(3) @if k)", "select("},
	{strings.Repeat("(", 100) + "@(1", "more than 100 deep"}, {strings.Repeat("-", 100) + "@" + strings.Repeat("-", 1<<20), "more than 100 deep"},
	{strings.Repeat("1+", 10_000) + "@1", "10,000 terms"},
}

func TestSyntaxMistakes(t *testing.T) {
	for _, m := range syntaxMistakes {
		m.check(t, func(text string) error {
			_, err := formula.Parse(text, locate)
			return err
		})
	}
}

func TestLongestFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"i" + strings.Repeat(" + 1", 9_999):                       "10000",
		"i" + strings.Repeat(" && i", 9_999):                      "1",
		strings.Repeat("!i ? 0 : ", 4_999) + "7":                  "7",
		strings.Repeat("(", 100) + "i" + strings.Repeat(")", 100): "1",
	} {
		if got := over(2).mustEvaluate(t, text)[1].String(); got != want {
			t.Errorf("%.40s is %s, want %s", text, got, want)
		}
	}
}

func TestParseLoop(t *testing.T) {
	if loop, err := formula.ParseLoop("in in range(N - 1, -1, -1)", locate); err != nil || loop.Variable != "in" || len(loop.Values) != 3 {
		t.Errorf("got %+v, %v", loop, err)
	}
	if loop, err := formula.ParseLoop("n in [1, min(2, N), 3,]", locate); err != nil || !loop.IsList || len(loop.Values) != 3 {
		t.Errorf("got %+v, %v", loop, err)
	}
	for _, m := range []mistake{{"@3", "k in range(N)"}, {"k @= 0", `"in"`}, {"k in range@", `"("`}, {"k in @range(1, 2, 3, 4)", "has 4"}, {"k in range(2)@:", "operator"}} {
		m.check(t, func(text string) error {
			_, err := formula.ParseLoop(text, locate)
			return err
		})
	}
}

var errLookup = errors.New("cannot look it up")

// expand works out a constant formula.
func expand(text string, names map[string]string) (string, error) {
	e, err := formula.Parse(text, locate)
	if err != nil {
		return "", err
	}
	e, err = formula.Expand(e, func(name string, _ diag.Pos) (*formula.Expr, error) {
		switch {
		case name == "broken":
			return nil, errLookup
		case names[name] == "":
			return nil, nil
		}
		return formula.Parse(names[name], locate)
	})
	if err != nil {
		return "", err
	}
	program, err := formula.Compile(e, &formula.Scope{})
	if err != nil {
		return "", err
	}
	value, _ := program.Constant()
	return value.String(), nil
}

func TestExpand(t *testing.T) {
	names := map[string]string{
		"N": "M + 1", "M": "3", "k": "100", "twice": "2 * k", "pi": "3", "min": "5", "T": "unsigned short", "device.warp_size": "64",
		"a": "b + 1", "b": "a", "x0": "1", "y0": "1",
	}
	for n := range 60 {
		names[fmt.Sprint("x", n+1)] = fmt.Sprintf("x%d + x%[1]d", n)
	}
	for n := range 3000 {
		names[fmt.Sprint("y", n+1)] = strings.Repeat("~", 99) + fmt.Sprint("y", n)
	}
	for text, want := range map[string]string{
		"2 * N": "8", "twice": "200", "sum(twice for k in range(k / 25)) + k": "112", "pi": "3", "min(min, 9)": "5", "sizeof(T)": "2",
		"device.warp_size / 2": "32", "x13": "8192", "y200": "1", "sum(a for a in range(3))": "3",
		"a": "a -> b -> a", "x60": "10,000 terms", "y3000": "10,000 terms", "1 + broken": errLookup.Error(), "device.warpsize": `did you mean "warp_size"`,
	} {
		if got, err := expand(text, names); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %s, %v; want %s", text, got, err, want)
		}
	}
}

// FuzzFormula wants no panic, and a place inside the text for every error.
func FuzzFormula(f *testing.F) {
	for _, m := range append(append(syntaxMistakes[:40:40], compileMistakes...), faults...) {
		f.Add(strings.Replace(m.marked, "@", "", 1))
	}
	for _, c := range elementCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w := sampleWorld()
		_, err := w.compile(text)
		if err == nil && !strings.Contains(text, "range") { // a range may be as good as endless
			_, err = w.evaluate(text)
		}
		for _, problem := range diag.All(err) {
			if problem.Class != diag.Job || problem.Pos.Column < 1 || problem.Pos.Column > len(text)+1 {
				t.Fatalf("%q: %v", text, problem)
			}
		}
	})
}
