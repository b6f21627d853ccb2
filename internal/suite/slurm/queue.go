package slurm

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"syscall"

	"github.com/gpujob/gpujob/result"
)

// record is what the queue says of a task.
type record struct {
	state    string
	exit     exit
	restarts int
	node     string
	reason   string
}

// exit is how a task's batch script ended.
type exit struct {
	known  bool
	status int
	signal syscall.Signal
}

// parseExit reads squeue's exit_code. Up to Slurm 22.05 that is a wait status. Since then it is "status:signal", or
// nothing where the task has none.
func parseExit(text string) (_ exit, ok bool) {
	if text == "" {
		return exit{}, true
	}
	if wait, err := strconv.ParseUint(text, 10, 32); err == nil {
		return exit{true, int(wait >> 8 & 0xff), syscall.Signal(wait & 0x7f)}, true
	}
	parsed := exit{known: true}
	_, err := fmt.Sscanf(text, "%d:%d", &parsed.status, &parsed.signal)
	return parsed, err == nil
}

// launchFailure is the low bits of Slurm's own number for that error, which it keeps where a signal would be.
const launchFailure = 4021 & 0x7f

// ending says in words how the task ended, and is empty while Slurm may yet run it.
func (r record) ending() string {
	switch r.state {
	case "COMPLETED", "FAILED":
		switch {
		case r.exit.signal == launchFailure || r.reason == "JobLaunchFailure" && r.exit.signal > syscall.SIGSYS:
			return "could not be started"
		case r.exit.signal != 0:
			return fmt.Sprintf("was ended by signal %d (%v)", r.exit.signal, r.exit.signal)
		case !r.exit.known:
			return "ended"
		}
		return fmt.Sprintf("exited with status %d", r.exit.status)
	case "CANCELLED", "REVOKED":
		return "was cancelled"
	case "TIMEOUT", "DEADLINE":
		return "ran out of time"
	case "NODE_FAIL", "BOOT_FAIL":
		return "was lost with its node"
	case "OUT_OF_MEMORY":
		return "ran out of memory"
	case "PREEMPTED":
		return "was preempted"
	}
	return ""
}

// promisesResult reports whether the task ended as gpujob does when it has written its result.
func (r record) promisesResult() bool {
	return (r.state == "COMPLETED" || r.state == "FAILED") && r.exit.signal == 0 && r.exit.status <= result.ExitMachine
}

// ownJobs are the options of squeue and scancel that choose the submission's jobs.
func (s *Submission) ownJobs() []string {
	return []string{"--name=" + s.Name, "--user=" + strconv.Itoa(s.User)}
}

// queue returns the records that Slurm still has, by job id.
func (s *Submission) queue(ctx context.Context) (map[string]record, error) {
	const format = "ArrayJobID:|,ArrayTaskID:|,State:|,exit_code:|,RestartCnt:|,NodeList:|,Reason:|"
	output, err := call(ctx, "squeue", append(s.ownJobs(), "--noheader", "--all", "--array", "--states=all", "--Format="+format)...)
	if err != nil {
		return nil, err
	}
	records := map[string]record{}
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "CLUSTER: ") {
			continue
		}
		id, parsed, ok := parseRecord(line)
		if !ok {
			return nil, fmt.Errorf("squeue printed %q", line) // to pass over it would be to take its task for lost
		}
		records[id] = parsed
	}
	return records, nil
}

func parseRecord(line string) (id string, _ record, ok bool) {
	fields := strings.SplitN(strings.TrimSuffix(line, "|"), "|", 7)
	if len(fields) < 7 {
		return "", record{}, false
	}
	id = fields[0]
	if fields[1] != "N/A" {
		id += "_" + fields[1]
	}
	ended, ok := parseExit(fields[3])
	restarts, err := strconv.Atoi(fields[4])
	return id, record{fields[2], ended, restarts, fields[5], fields[6]}, ok && err == nil
}

// cancel ends every task, even when ctx has ended.
func (s *Submission) cancel(ctx context.Context) error {
	_, err := call(context.WithoutCancel(ctx), "scancel", s.ownJobs()...)
	return err
}
