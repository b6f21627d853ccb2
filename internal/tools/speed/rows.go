package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"al.essio.dev/pkg/shellescape"

	"github.com/gpujob/gpujob/result"
)

// The sizes that the targets are for.
const (
	manyFloats   = 1 << 28
	manyJobs     = 1000
	manyLaunches = 100_000
)

func mainJob(l *lab) ([]row, error) {
	job := l.gpujob("run", "main.yaml")
	took, err := medians(3*l.rounds, job.wall, l.cold(job).wall, l.cpp("main").wall, l.cupy("main").wall)
	if err != nil {
		return nil, err
	}
	warm, cold, cpp, cupy := took[0], took[1], took[2], took[3]
	return []row{{
		"the main job", duration(warm) + "; cold cache " + duration(cold), "C++ " + duration(cpp) + "; CuPy " + duration(cupy),
		within(1, "C++", warm, cpp), within(1, "C++ when cold", cold, cpp),
	}}, nil
}

func square(l *lab) ([]row, error) {
	floats := l.size(manyFloats)
	n := strconv.Itoa(floats)
	took, err := medians(l.rounds, l.gpujob("run", "square.yaml", setN(floats)).wall, l.cpp("square", n).wall,
		l.cupy("square-numpy", n).wall, l.cupy("square-device", n).wall, l.gpujob("run", "empty.yaml").wall, l.cpp("context").wall)
	if err != nil {
		return nil, err
	}
	ours, cpp, withNumPy, onDevice, emptyJob, context := took[0], took[1], took[2], took[3], took[4], took[5]
	overCPP, overCuPy := cpp/ours, min(withNumPy, onDevice)/ours
	return []row{
		{work: "an empty job", gpujob: duration(emptyJob), beside: "an empty context in C++ " + duration(context)},
		{
			"square " + count(floats) + " floats and check them all", duration(ours),
			fmt.Sprintf("C++ %s; CuPy with NumPy %s, all on the device %s", duration(cpp), duration(withNumPy), duration(onDevice)),
			wants(fmt.Sprintf("4× as fast as C++ (%.1f×) and 2.5× the faster CuPy (%.1f×)", overCPP, overCuPy), overCPP >= 4 && overCuPy >= 2.5),
			within(1.5, "the empty context", ours, context),
		},
	}, nil
}

// suite has two kinds of small job, since a module with variables is loaded afresh for each and one without is not.
func suite(l *lab) (rows []row, err error) {
	jobs := l.size(manyJobs)
	for _, kind := range []struct{ file, name string }{{"square.yaml", "squaring 1,024 floats"}, {"main.yaml", "the main job"}} {
		folder, err := l.writeSuite(kind.file, jobs)
		if err != nil {
			return rows, err
		}
		took, err := medians(l.rounds, l.gpujob("run", folder).wall)
		if err != nil {
			return rows, err
		}
		each := took[0] / float64(jobs)
		rows = append(rows, row{
			"a suite of " + count(jobs) + " files, each " + kind.name, duration(each) + " a job, start-up included", "",
			wants("2 ms a job", each <= 2e-3), wants("1 ms", each <= 1e-3),
		})
	}
	return rows, nil
}

// launches also times the loop alone, where a quicker start cannot hide a slower launch.
func launches(l *lab) (rows []row, err error) {
	passes := l.size(manyLaunches)
	for _, argument := range []struct{ amount, name string }{{"1", "constant arguments"}, {"k", "its variable as an argument"}} {
		job := l.gpujob("run", "launches.yaml", setN(passes), "--set=AMOUNT="+argument.amount, "--json=-")
		cpp := l.cpp("launches", strconv.Itoa(passes), argument.amount)
		took, err := medians(l.rounds, job.wall, cpp.wall, job.reported(func(s result.Step) float64 { return s.Seconds }), cpp.printed)
		if err != nil {
			return rows, err
		}
		compared := func(work string, ours, theirs float64) row {
			return row{work, duration(ours), "C++ " + duration(theirs), within(1.2, "C++", ours, theirs), wants("1.05×", ours <= 1.05*theirs)}
		}
		rows = append(rows, compared("a `for` of "+count(passes)+" launches, with "+argument.name, took[0], took[1]),
			compared("that loop alone", took[2], took[3]))
	}
	return rows, nil
}

func memory(l *lab) ([]row, error) {
	floats := l.size(manyFloats)
	peak, err := medians(l.rounds, l.gpujob("run", "empty.yaml").peakMemory,
		l.gpujob("run", "square.yaml", setN(floats)).peakMemory, l.gpujob("run", "square.yaml", setN(10*floats)).peakMemory)
	if err != nil {
		return nil, err
	}
	const mebibyte = 1 << 20
	once, tenfold := (peak[1]-peak[0])/mebibyte, (peak[2]-peak[0])/mebibyte
	return []row{{
		"host memory over an empty job's, at " + count(floats) + " floats and at ten times that",
		fmt.Sprintf("%.0f MiB; %.0f MiB", once, tenfold), fmt.Sprintf("an empty job %.0f MiB", peak[0]/mebibyte),
		wants("256 MiB", max(once, tenfold) <= 256), wants("128 MiB", max(once, tenfold) <= 128),
	}}, nil
}

// mainJobOnCPU names as the compiler a script that leaves a mark whenever it is started on a source. gpujob asks any such
// script what it runs, with an empty file.
func mainJobOnCPU(l *lab) ([]row, error) {
	compiler, err := exec.LookPath("c++")
	if err != nil {
		return nil, err
	}
	script, mark := l.path("c++"), l.path("compiler-started")
	text := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *' -E /dev/null') ;; *) : > %s ;; esac\nexec %s \"$@\"\n", shellescape.Quote(mark), shellescape.Quote(compiler))
	if err := os.WriteFile(script, []byte(text), 0o755); err != nil {
		return nil, err
	}
	job := l.gpujob("run", "main.yaml", "--device=cpu").with("CXX=" + script)
	cold, err := job.wall()
	if err != nil {
		return nil, err
	}
	if os.Remove(mark) != nil {
		return nil, errors.New("the first run did not start the compiler in CXX, so a later start would not be seen")
	}
	took, err := medians(3*l.rounds, job.wall)
	if err != nil {
		return nil, err
	}
	_, err = os.Stat(mark)
	return []row{{
		"the main job on `cpu`", duration(took[0]) + "; cold cache " + duration(cold), "",
		wants("nothing compiled", errors.Is(err, os.ErrNotExist)), wants("30 ms", took[0] <= 30e-3),
	}}, nil
}

func growth(l *lab) (rows []row, err error) {
	sized := func(file string) func(int) (start, error) {
		return func(n int) (start, error) { return l.gpujob("run", file, setN(n)), nil }
	}
	suiteOf := func(jobs int) (start, error) {
		folder, err := l.writeSuite("square.yaml", jobs)
		return l.gpujob("run", folder), err
	}
	for _, grown := range []struct {
		what string
		size int
		job  func(int) (start, error)
	}{{"floats", manyFloats, sized("square.yaml")}, {"jobs", manyJobs, suiteOf}, {"launches", manyLaunches, sized("launches.yaml")}} {
		once, errOnce := grown.job(l.size(grown.size))
		tenfold, errTenfold := grown.job(10 * l.size(grown.size))
		if err := errors.Join(errOnce, errTenfold); err != nil {
			return rows, err
		}
		took, err := medians((l.rounds+1)/2, once.wall, tenfold.wall)
		if err != nil {
			return rows, err
		}
		rows = append(rows, row{
			work: "ten times the " + grown.what, gpujob: duration(took[1]), beside: "at the size above " + duration(took[0]),
			must: within(10, "the time", took[1], took[0]),
		})
	}
	return rows, nil
}
