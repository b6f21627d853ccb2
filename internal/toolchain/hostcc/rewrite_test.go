package hostcc

import (
	"strings"
	"testing"
)

func TestCalleeOfALaunch(t *testing.T) {
	for before, want := range map[string]string{
		"; ":             "k",
		"if (a > b) ":    "::ns::k<T, (1 > 2)>",
		"if (ready) ":    "(k<a, b>)",
		"else ":          "(*pointer)",
		"return ":        "table[n + 1].kernel",
		"case 1: ":       "Owner<A<B>>::template k<int>",
		"{ ":             "self->pick(1)",
		"x = 1; return ": "::k",
	} {
		text := before + want
		if got := strings.TrimSpace(text[calleeStart(text, len(text)):]); got != want {
			t.Errorf("in %q the kernel is %q, want %q", text, got, want)
		}
	}
}

func TestRewriteLeavesOtherTextAlone(t *testing.T) {
	for _, text := range []string{
		`puts("k<<<1, 1>>>()"); char c = '"'; int n = 1'000; auto s = R"x(" k<<<1>>> )x";`,
		"friend S& operator<<<T>(S&, A<B<C<T>>>);",
		"namespace n { extern thread_local int cells[]; }\nextern \"C\" { extern thread_local int more[]; }",
	} {
		if got := rewrite(text, true); got != text {
			t.Errorf("%s\nbecame\n%s", text, got)
		}
	}
}

func TestRewriteKeepsLines(t *testing.T) {
	text := "ns::\n# 7 \"a.hip\"\nk\n<<<1,\n2>>>(x);\nlast;"
	got := strings.Split(rewrite(text, false), "\n")
	if len(got) != 6 || got[1] != `# 7 "a.hip"` || got[4] != "2)(x);" {
		t.Errorf("got %q", got)
	}
}
