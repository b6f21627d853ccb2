package main

import (
	"errors"
	"fmt"
	"math"
	"os/exec"
	"strconv"

	"github.com/gpujob/gpujob/result"
)

// timedFloats take a fast GPU a few hundred microseconds to square, and do not fit its cache.
const timedFloats = 1 << 26

// benchAccuracy holds `gpujob bench` to C++'s event timing, on a long kernel and on a short one.
func benchAccuracy(l *lab) (rows []row, err error) {
	median := func(s result.Step) float64 { return s.Benches[0].MedianSeconds }
	for _, floats := range []int{l.size(timedFloats), l.size(timedFloats / 64)} {
		took, err := medians(l.rounds, l.gpujob("bench", "square.yaml", setN(floats), "--json=-").reported(median),
			l.cpp("time", strconv.Itoa(floats)).printed)
		if err != nil {
			return rows, err
		}
		apart := took[0]/took[1] - 1
		rows = append(rows, row{
			work: "`gpujob bench` of a kernel that squares " + count(floats) + " floats", gpujob: duration(took[0]),
			beside: "C++ events " + duration(took[1]), must: wants(fmt.Sprintf("within 3%% (%+.1f%%)", 100*apart), math.Abs(apart) <= 0.03),
		})
	}
	return rows, nil
}

func compareAlarms(l *lab) ([]row, error) {
	floats, alike, slowed := l.size(timedFloats), 10*l.rounds, l.rounds
	falseAlarms, err := l.alarms(alike, floats, floats)
	if err != nil {
		return nil, err
	}
	caught, err := l.alarms(slowed, floats, floats+floats/20)
	if err != nil {
		return nil, err
	}
	return []row{
		{
			work: "`gpujob compare` of a kernel with itself", gpujob: fmt.Sprintf("%d alarms in %d", falseAlarms, alike),
			must: wants("none", falseAlarms == 0),
		},
		{
			work: "`gpujob compare` after 5% more work is planted", gpujob: fmt.Sprintf("%d alarms in %d", caught, slowed),
			must: wants("all", caught == slowed),
		},
	}, nil
}

// alarms counts the regressions between one report of the kernel and many later ones, each from a process of its own.
func (l *lab) alarms(comparisons, baseFloats, newFloats int) (alarms int, err error) {
	if _, err := l.gpujob("bench", "square.yaml", setN(baseFloats), "--json=base.json").output(); err != nil {
		return 0, err
	}
	for range comparisons {
		if _, err := l.gpujob("bench", "square.yaml", setN(newFloats), "--json=new.json").output(); err != nil {
			return 0, err
		}
		_, err := output(l.command(l.program, "compare", "base.json", "new.json"))
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
			alarms++
		} else if err != nil {
			return 0, err
		}
	}
	return alarms, nil
}
