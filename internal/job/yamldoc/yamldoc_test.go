package yamldoc

import (
	"fmt"
	"strings"
	"testing"
)

// The messages are tested with whole jobs, in testdata/errors.

func root(t *testing.T, text string) *Node {
	t.Helper()
	file := Parse("a.yaml", []byte(text))
	if file.Err != nil || len(file.Documents) != 1 || len(file.Documents[0].Mistakes) > 0 {
		t.Fatalf("%q: %v %v", text, file.Err, file.Documents)
	}
	return file.Documents[0].Root
}

func TestTrees(t *testing.T) {
	for text, want := range map[string]string{
		"a: [017, 1.50, no, null, '']":                            "{a: [017, 1.50, no, null, ]}",
		"a: {x-b: !tag , c: 1}\nx-d:":                             "{a: {c: 1}}",
		"x-a: &a {p: 1, q: 2}\nb: {r: 3, <<: *a, p: 4}":           "{b: {r: 3, q: 2, p: 4}}",
		"x-a: &a {p: 1}\nx-b: &b {p: 2, q: 2}\nc: {<<: [*a, *b]}": "{c: {p: 1, q: 2}}",
		"x-a: &a {p: 1}\nx-b: &b {<<: *a}\nc: {<<: *b}":           "{c: {p: 1}}",
		"a: [i < 4, j > 2, f(x), (y)]\nb: {c: i<4, d: j>2}":       "{a: [i < 4, j > 2, f(x), (y)], b: {c: i<4, d: j>2}}",
		"gfx9?2: !!str 1":                                         "{gfx9?2: 1}",
		"---\n# nothing\n---\na: ns::b\n---\n":                    "{a: ns::b}",
	} {
		if got := root(t, text).String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

// TestLocator looks for each letter of a scalar at the place that it is said to have.
func TestLocator(t *testing.T) {
	for _, value := range []string{
		"b + c", "'b '' c'", `"b \" \\ \x21 \u0021 \t c"`, "\"b \\\n  c\n\n  d\"", "b\n  c\n\n  d", "|\n\n  b\n    c\n", ">-\n  b\n  c\n\n  d",
		"&x !!str b c", "&x\n  b c", "|2 # note\n    b\n  c", "é b ü c",
	} {
		text := "é: " + value
		node, lines := root(t, text).Get("é"), strings.Split(text, "\n")
		locate := node.Locator()
		for offset, r := range node.Text {
			if pos := locate(offset); r >= 'a' && []rune(lines[pos.Line-1])[pos.Column-1] != r {
				t.Errorf("%q: %q is not at %v", text, r, pos)
			}
		}
	}
}

// TestTrueLine breaks each line of a file in turn.
func TestTrueLine(t *testing.T) {
	lines := strings.Split("a:\n  b: 1\n  # note\n  c:\n    - d: 2\n      e: 3\n\n    - f: 4\ng: 5", "\n")
	for n, line := range lines {
		if !strings.Contains(line, ": ") {
			continue
		}
		for _, fault := range []string{"{x: 1", "[x", `"x`, "x ? y : z", "@x", "*x", `"\q"`, "'x' y", "{x: a[0]}"} {
			broken := append(append(append([]string{}, lines[:n]...), line[:len(line)-1]+fault), lines[n+1:]...)
			file := Parse("a.yaml", []byte(strings.Join(broken, "\n")))
			err := file.Err
			if err == nil {
				err = file.Documents[0].Mistakes.Err()
			}
			if want := fmt.Sprintf("a.yaml:%d:", n+1); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%q on line %d: %v", fault, n+1, err)
			}
		}
	}
}
