package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpujob/gpujob/result"
)

// probe runs a process once, and returns a figure of it. A process that fails has none.
type probe func() (float64, error)

// medians runs the probes in turn, round after round, so that a machine's moods reach them all alike. A first round
// warms the caches, and does not count.
func medians(rounds int, probes ...probe) ([]float64, error) {
	samples := make([][]float64, len(probes))
	for round := range 1 + rounds {
		for turn := range probes {
			n := (turn + round) % len(probes)
			figure, err := probes[n]()
			if err != nil {
				return nil, err
			}
			samples[n] = append(samples[n], figure)
		}
	}
	middles := make([]float64, len(probes))
	for n := range samples {
		counted := slices.Sorted(slices.Values(samples[n][1:]))
		middles[n] = (counted[(rounds-1)/2] + counted[rounds/2]) / 2
	}
	return middles, nil
}

// watch runs a command to its end, and calls meanwhile as soon as it has started.
func watch(command *exec.Cmd, meanwhile func(pid int)) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Start(); err != nil {
		return nil, err
	}
	meanwhile(command.Process.Pid)
	if err := command.Wait(); err != nil {
		const shown = 2000
		return nil, fmt.Errorf("%s: %w\n%s%s", command, err, stdout.Bytes()[max(stdout.Len()-shown, 0):], &stderr)
	}
	return stdout.Bytes(), nil
}

func output(command *exec.Cmd) ([]byte, error) { return watch(command, func(int) {}) }

func (s start) output() ([]byte, error) {
	command, err := s()
	if err != nil {
		return nil, err
	}
	return output(command)
}

// wall is the seconds of the whole process.
func (s start) wall() (float64, error) {
	command, err := s()
	if err != nil {
		return 0, err
	}
	began := time.Now()
	_, err = output(command)
	return time.Since(began).Seconds(), err
}

// printed is the number that the process prints.
func (s start) printed() (float64, error) {
	text, err := s.output()
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(string(text), 64)
}

// reported is a figure of the first step in the JSON report that the process prints.
func (s start) reported(figure func(result.Step) float64) probe { return s.reportedBy(0, figure) }

func (s start) reportedBy(step int, figure func(result.Step) float64) probe {
	return func() (float64, error) {
		text, err := s.output()
		if err != nil {
			return 0, err
		}
		var report result.Report
		if err := json.Unmarshal(text, &report); err != nil {
			return 0, err
		}
		return figure(report.Jobs[0].Steps[step]), nil
	}
}

// peakMemory is the most bytes that the process and its children had resident together. It is sampled, since the
// kernel's own figure is that of the largest alone.
func (s start) peakMemory() (float64, error) {
	command, err := s()
	if err != nil {
		return 0, err
	}
	peak := 0
	_, err = watch(command, func(pid int) {
		for running := true; running; time.Sleep(time.Millisecond) {
			var pages int
			pages, running = residentPages(strconv.Itoa(pid))
			peak = max(peak, pages)
		}
	})
	return float64(peak * os.Getpagesize()), err
}

func residentPages(pid string) (pages int, running bool) {
	const state, parent, resident = 0, 1, 21 // the fields of /proc/PID/stat after the name
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		stat, _ := os.ReadFile(path + "/stat") // the process may have gone
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		isSelf := filepath.Base(path) == pid
		if len(fields) > resident && (isSelf || fields[parent] == pid) {
			its, _ := strconv.Atoi(fields[resident])
			pages, running = pages+its, running || isSelf && fields[state] != "Z"
		}
	}
	return pages, running
}
