// Survey measures how many source files that others wrote compile unchanged.
//
//	go run ./internal/tools/survey -seed 1 -count 100 rocm-examples cuda-samples HeCBench
//
// It draws from the checkouts files that define kernels, compiles each for every target, and prints the counts and the
// commonest causes of failure. The same checkouts, seed and count give the same draw. With -oracle it checks instead that
// extraction leaves each kernel's code as it is.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gpujob/gpujob/internal/device"
)

func main() {
	var err error
	if arch := os.Getenv(childVariable); arch != "" {
		err = serve(arch, os.Stdin)
	} else {
		err = run(os.Args[1:], os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "survey:", err)
		os.Exit(2)
	}
}

func run(arguments []string, out io.Writer) error {
	flags := flag.NewFlagSet("survey", flag.ExitOnError)
	var lot lot
	flags.Uint64Var(&lot.seed, "seed", 1, "chooses the files")
	flags.IntVar(&lot.count, "count", 100, "how many files to draw")
	flags.BoolVar(&lot.direct, "direct", false, "draw only files whose own text has a kernel")
	flags.Func("skip", "draw no file whose path matches this regular expression", func(pattern string) (err error) {
		lot.skip, err = regexp.Compile(pattern)
		return err
	})
	flags.Func("seen", "draw none of the files that `SEED:COUNT` draws; may be repeated", func(text string) error {
		var earlier round
		_, err := fmt.Sscanf(text, "%d:%d", &earlier.seed, &earlier.count)
		lot.seen = append(lot.seen, earlier)
		return err
	})
	targets := flags.String("targets", "cpu,gfx90a,sm_90", "the architectures to compile for; own is gfx90a, or sm_90 or sm_100, as each file was written")
	options := flags.String("options", "", "compiler options for every file, such as the -D that its project's build gives")
	instances := flags.Int("instances", 64, "how many instances of each template to compile at most")
	oracle := flags.Bool("oracle", false, "compare each kernel's code with what nvcc or hipcc makes of the whole file")
	match := flags.String("match", "", "compile only the drawn files whose paths match this regular expression")
	jobs := flags.Int("jobs", runtime.NumCPU(), "how many compilers to run at once")
	verbose := flags.Bool("v", false, "name each file that does not compile, with the reason, as it is found")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if flags.NArg() == 0 || *jobs < 1 || *instances < 1 {
		return errors.New("usage: survey [OPTIONS] CHECKOUT [CHECKOUT ...]; -h lists the options")
	}
	chosen, err := regexp.Compile(*match)
	if err != nil {
		return err
	}
	samples, err := lot.draw(flags.Args())
	if err != nil {
		return err
	}
	samples = slices.DeleteFunc(samples, func(s sample) bool { return !chosen.MatchString(s.Path) })
	var tallies []*tally
	for arch := range strings.SplitSeq(*targets, ",") {
		target, err := device.Assumed(sample{}.arch(arch))
		if err != nil {
			return err
		}
		if *oracle && target.Kind == device.CPU {
			return errors.New("-oracle is for GPUs: give -targets own")
		}
		tallies = append(tallies, &tally{arch: arch, outcomes: make([]outcome, len(samples))})
	}
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(*jobs)
	for n, s := range samples {
		s.Options = slices.Concat(s.Options, strings.Fields(*options))
		for _, t := range tallies {
			group.Go(func() (err error) {
				t.outcomes[n], err = compileInChild(ctx, task{s, *instances, *oracle, t.arch == "own" && !*oracle}, s.arch(t.arch))
				if o := t.outcomes[n]; *verbose && err == nil && o.Verdict != compiles && o.Verdict != same {
					fmt.Fprintf(os.Stderr, "%s: %s: %s: %s\n", t.arch, o.Verdict, s.Path, o.Detail)
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	write := report
	if *oracle {
		write = oracleReport
	}
	_, err = fmt.Fprintf(out, "%d files, drawn with seed %d\n\n%s", len(samples), lot.seed, write(tallies))
	return err
}
