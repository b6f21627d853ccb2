// Command mutate is the mutation study: it makes mechanical changes to the gallery's kernels, one at a time, and sees
// that each makes its job fail on cpu, or else changes nothing that the job's arrays end with. It exits with 1 if one
// does neither.
//
//	go run ./internal/tools/mutate [-jobs FOLDER] [-only REGEX]
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

func main() {
	folder := flag.String("jobs", "jobs", "the `folder` with the gallery")
	only := flag.String("only", "", "take the changes whose description this `regex` matches")
	flag.Parse()
	log.SetFlags(0)
	wanted, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	counts, err := study(*folder, wanted)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%4d %s\n", counts[f], f)
	}
	if counts[escaped] > 0 {
		os.Exit(1)
	}
}

// study tries every wanted change, prints those that no check of the job catches, and counts each fate.
func study(folder string, wanted *regexp.Regexp) (map[fate]int, error) {
	subjects, err := findSubjects(folder)
	if err != nil {
		return nil, err
	}
	var (
		trials errgroup.Group
		mutex  sync.Mutex
		counts = map[fate]int{}
	)
	trials.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range subjects {
		for _, m := range s.mutants {
			if !wanted.MatchString(m.String()) {
				continue
			}
			trials.Go(func() error {
				f, err := s.try(m)
				if err != nil {
					return fmt.Errorf("%s: %w", m, err)
				}
				mutex.Lock()
				defer mutex.Unlock()
				counts[f]++
				if f != caught {
					fmt.Printf("%s (%s): %s\n", f, m.kind, m)
				}
				return nil
			})
		}
	}
	return counts, trials.Wait()
}
