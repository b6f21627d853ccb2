package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

func TestTheRowsThatNeedNoGPU(t *testing.T) {
	_, err := exec.LookPath("c++")
	testenv.Need(t, err)
	program := filepath.Join(t.TempDir(), "gpujob")
	if _, err := output(exec.Command("go", "build", "-o", program, testenv.Path("cmd", "gpujob"))); err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	err = run([]string{"-device=cpu", "-rows=suite,memory,cpu,growth,reduction", "-rounds=1", "-shrink=1024", program}, &table)
	if err != nil && !errors.Is(err, errMissed) { // a busy machine may miss a time
		t.Fatal(err)
	}
	for _, want := range []string{"each the main job", "at 2^18 floats", "met: nothing compiled", "ten times the launches", "a tree reduction of 2,048 floats"} {
		if !strings.Contains(table.String(), want) {
			t.Errorf("the table lacks %q:\n%s", want, &table)
		}
	}
	// The baselines of these need a GPU, and the jobs do not.
	for _, command := range []string{
		"run work/attention.yaml work/softmax.yaml --set=N=4",
		"tune work/product.yaml --set=N=32 --set=ROWS=32 --set=COLUMNS=32 --set=DEPTH=8 --set=DOWN=4",
	} {
		_, err := output(exec.Command(program, append(strings.Fields(command), "--device=cpu")...))
		testenv.Must(t, err)
	}
}

func TestARunThatFailsHasNoTime(t *testing.T) {
	failing, err := exec.LookPath("false")
	testenv.Need(t, err)
	var table strings.Builder
	err = run([]string{"-rows=suite", "-shrink=1000", failing}, &table)
	if err == nil || errors.Is(err, errMissed) || table.String() != heading+"\n" {
		t.Errorf("the error is %v, and the table:\n%s", err, &table)
	}
}

func TestMediansLeaveOutTheFirstRound(t *testing.T) {
	giving := func(figures ...float64) probe {
		return func() (next float64, _ error) {
			next, figures = figures[0], figures[1:]
			return next, nil
		}
	}
	got, err := medians(4, giving(100, 4, 1, 3, 2), giving(0, 10, 90, 10, 10))
	if err != nil || got[0] != 2.5 || got[1] != 10 {
		t.Errorf("the medians are %v, %v", got, err)
	}
}

func TestARowShowsWhatItMisses(t *testing.T) {
	got := row{"a loop", duration(0.44), duration(4e-6), within(1.2, "C++", 1.1, 1), within(1.05, "C++", 1.1, 1)}.String()
	if want := "| a loop | 440 ms | 4 µs | met: 1.2× C++ (1.10×) | **missed**: 1.05× C++ (1.10×) |"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
