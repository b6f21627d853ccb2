package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strconv"

	"github.com/gpujob/gpujob/result"
)

const reducedFloats, reducingThreads = 1 << 21, 256

// reduction shows what barriers cost on `cpu`. Both sides give their best time, on all cores and with warm caches.
func reduction(l *lab) ([]row, error) {
	if _, err := output(l.command("c++", "-O2", "-pthread", "-o", "loop", "loop.cpp")); err != nil {
		return nil, err
	}
	floats := l.size(reducedFloats/reducingThreads) * reducingThreads
	job := l.gpujob("bench", "reduction.yaml", setN(floats), "--device=cpu", "--json=-")
	loop := start(func() (*exec.Cmd, error) {
		return l.command(l.path("loop"), strconv.Itoa(floats), strconv.Itoa(runtime.GOMAXPROCS(0))), nil
	})
	took, err := medians(l.rounds, job.reported(func(s result.Step) float64 { return slices.Min(s.Benches[0].Samples) }), loop.printed)
	if err != nil {
		return nil, err
	}
	times := took[0] / took[1]
	return []row{{
		"a tree reduction of " + count(floats) + " floats on `cpu`", duration(took[0]), "a plain saxpy loop in C++ " + duration(took[1]),
		wants(fmt.Sprintf("300× the loop (%.0f×)", times), times <= 300), wants("100×", times <= 100),
	}}, nil
}
