package diag

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/result"
)

func TestErrorText(t *testing.T) {
	withSource := func(column int, source string) *Error {
		e := At(Pos{"a.yaml", 12, column}, "bad")
		e.Source = source
		return e
	}
	for want, e := range map[string]*Error{
		"no device":                                New(Machine, "no %s", "device"),
		"a.yaml: bad":                              At(Pos{File: "a.yaml"}, "bad"),
		"a.yaml:3: bad\n  one\n  two":              At(Pos{"a.yaml", 3, 0}, "bad").WithHint("one\ntwo"),
		"a.yaml:12: bad\n  12 | x":                 withSource(0, "x"),
		"a.yaml:12:3: bad\n  12 |  éx\n     |   ^": withSource(3, "\téx\r"),
		"a.yaml:12:9: bad\n  12 | x\n     |  ^":    withSource(9, "x"),
		"a.yaml:12:1: bad\n  12 | �[2J�\n     | ^": withSource(1, "\x1b[2J\u202e"),
		"no �]0;title�":                            New(Job, "no %s", "\x1b]0;title\a"),
	} {
		if got := e.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	lines := strings.Split(withSource(5001, strings.Repeat("a", 5000)+"X"+strings.Repeat("b", 5000)).Error(), "\n")
	if len(lines[1]) > 200 || strings.Index(lines[1], "X") != strings.Index(lines[2], "^") {
		t.Errorf("a long line is shown as %q", lines)
	}
}

func TestListIsOrderedAndHasNoRepeats(t *testing.T) {
	var list List
	list.Add(nil)
	if list.Err() != nil || Place(nil, Pos{File: "a"}) != nil {
		t.Fatal("no problems are an error")
	}
	list.Add(At(Pos{"b", 1, 1}, "last"))
	list.Add(List{At(Pos{"a", 10, 1}, "third"), At(Pos{"a", 9, 2}, "second")})
	list.Add(At(Pos{"a", 9, 1}, "first"))
	list.Add(At(Pos{"a", 9, 2}, "second"))
	if got, want := list.Err().Error(), "a:9:1: first\na:9:2: second\na:10:1: third\nb:1:1: last"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoProblemIsLostInAJoinedOrWrappedError(t *testing.T) {
	foreign, job, code := errors.New("disk full"), New(Job, "typo"), New(UnderTest, "fault")
	for _, c := range []struct {
		err   error
		count int
		class Class
	}{
		{foreign, 1, Machine},
		{fmt.Errorf("%w: %w", foreign, foreign), 1, Machine},
		{fmt.Errorf("loading: %w", job), 1, Job},
		{List{job, code}, 2, UnderTest},
		{errors.Join(foreign, job, List{job, code}), 4, UnderTest},
	} {
		if count, class := len(All(c.err)), ClassOf(c.err); count != c.count || class != c.class {
			t.Errorf("%q has %d problems of class %d, want %d of %d", c.err, count, class, c.count, c.class)
		}
	}
}

func TestPlaceKeepsPositionsAndItsArgument(t *testing.T) {
	unplaced := New(Job, "here")
	got := Place(List{unplaced, At(Pos{"a", 1, 1}, "there")}, Pos{"a", 2, 3}).Error()
	if want := "a:1:1: there\na:2:3: here"; got != want || unplaced.Pos.File != "" {
		t.Errorf("got %q, want %q; the argument is at %v", got, want, unplaced.Pos)
	}
}

func TestProblemsRoundTrip(t *testing.T) {
	want := &Error{UnderTest, result.CodeTrap, Pos{"a", 1, 2}, "message", "hint", "source"}
	if diff := cmp.Diff(want, FromProblem(Problems(want)[0])); diff != "" {
		t.Error(diff)
	}
}

func TestSuggest(t *testing.T) {
	names := []string{"verify", "launch", "x", "if"}
	for name, want := range map[string]string{
		"verfy":                    `did you mean "verify"?`,
		"LAUNCH":                   `did you mean "launch"?`,
		"fi":                       `did you mean "if"?`,
		"y":                        "the keys are: if, launch, verify, x",
		"buffers":                  "the keys are: if, launch, verify, x",
		strings.Repeat("v", 1<<20): "the keys are: if, launch, verify, x",
	} {
		if got := Suggest(name, "keys", names); got != want {
			t.Errorf("for %.20s got %q, want %q", name, got, want)
		}
	}
	if got := Suggest("a", "keys", nil); got != "" {
		t.Errorf("with no candidates got %q", got)
	}
	many := strings.Fields(strings.Repeat("name ", 1000))
	if got := Suggest("zzz", "keys", many); len(got) > 200 || !strings.HasSuffix(got, "...") {
		t.Errorf("with many candidates got %q", got)
	}
}
