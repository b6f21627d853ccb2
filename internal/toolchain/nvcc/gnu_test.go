package nvcc

import (
	"strings"
	"testing"
)

func TestStatementExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"x = ({ int a = 1; a + 1; });":          "x = ([&]{ int a = 1; return a + 1; }());",
		"({ if (a) { b(); } P{1, 2}.x; })":      "([&]{ if (a) { b(); } return P{1, 2}.x; }())",
		"({ a(); if (b) c(); else d(); })":      "([&]{ a(); if (b) c(); else d(); }())",
		"({ f(\";}\"); // ; }\n  g('}'); })":    "([&]{ f(\";}\"); // ; }\n  return g('}'); }())",
		"({ int a = ({ 1; }); a; })":            "([&]{ int a = ([&]{ return 1; }()); return a; }())",
		"f({1, 2}); g({[] { h(); }}); ({ open;": "",
		"({ if (a) return; b; })":               "",
	} {
		if want == "" {
			want = text
		}
		if got := strings.ReplaceAll(withoutStatementExpressions(text), "/**/", ""); got != want {
			t.Errorf("%s became\n%s, want\n%s", text, got, want)
		}
	}
}

func TestCompoundLiterals(t *testing.T) {
	const untouched = " void operator+=(P) {} if (a) { b(); }\n#define BLOCK(x) { x; }"
	if got := withoutCompoundLiterals("#define UNIT (P){1}\nreturn(P){1}; f((P){2}, (Q) {3});" + untouched); got != "#define UNIT  P {1}\nreturn P {1}; f( P {2},  Q  {3});"+untouched {
		t.Errorf("got %s", got)
	}
}
