// Speed measures gpujob beside host C++ and CuPy, on one GPU in one run, and holds each figure to its target.
//
//	go build -o . ./cmd/gpujob ./internal/tools/speed
//	./speed -rows main,square ./gpujob
//
// It prints a table in Markdown, and exits with 1 if a figure misses what it must reach. The baselines need an NVIDIA
// GPU, nvcc, and a python3 with CuPy and, for the row tune, Kernel Tuner; the rows suite, memory, cpu and growth have none.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// group is rows of the table that are measured together.
type group struct {
	name    string
	measure func(*lab) ([]row, error)
}

var groups = []group{
	{"main", mainJob}, {"square", square}, {"suite", suite}, {"launches", launches}, {"memory", memory},
	{"cpu", mainJobOnCPU}, {"growth", growth}, {"layers", layers}, {"tune", tuning}, {"bench", benchAccuracy}, {"compare", compareAlarms},
	{"reduction", reduction}, {"link", hostLink},
}

var errMissed = errors.New("a figure misses what it must reach")

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		if errors.Is(err, errMissed) {
			os.Exit(1)
		}
		os.Exit(2)
	}
}

func run(arguments []string, out io.Writer) error {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	l := &lab{}
	flags := flag.NewFlagSet("speed", flag.ExitOnError)
	rows := flags.String("rows", strings.Join(names, ","), "the `list` of rows to measure")
	flags.StringVar(&l.device, "device", "cuda", "the device for gpujob")
	flags.IntVar(&l.rounds, "rounds", 5, "how many runs each median is of; short work gets three times as many")
	flags.IntVar(&l.shrink, "shrink", 1, "divide every size by this, for a quick look")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if flags.NArg() != 1 || l.rounds < 1 || l.shrink < 1 {
		return errors.New("usage: speed [-rows LIST] [-device NAME] [-rounds N] [-shrink N] GPUJOB")
	}
	var chosen []group
	for name := range strings.SplitSeq(*rows, ",") {
		n := slices.Index(names, name)
		if n < 0 {
			return fmt.Errorf("unknown row %q: the rows are %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, groups[n])
	}
	defer l.close()
	if err := l.open(flags.Arg(0)); err != nil {
		return err
	}
	return tabulate(l, chosen, out)
}

// tabulate prints each group's rows as they come. One that cannot be measured does not stop the others.
func tabulate(l *lab, chosen []group, out io.Writer) error {
	fmt.Fprintln(out, heading)
	var failures, missed error
	for _, g := range chosen {
		rows, err := g.measure(l)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", g.name, err))
		}
		for _, r := range rows {
			fmt.Fprintln(out, r)
			if r.must.missed {
				missed = errMissed
			}
		}
	}
	if failures != nil {
		return failures
	}
	return missed
}
