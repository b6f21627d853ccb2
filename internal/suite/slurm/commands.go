// Package slurm submits a suite to a cluster, as a job array of shards or whole on each node, and gathers its results.
//
// The result files in a submission's folder are the truth. The queue only says when to stop waiting for one, and why
// it is missing.
package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
)

// commandLimit is longer than Slurm's commands take to give up on a controller by themselves.
const commandLimit = 3 * time.Minute

// call runs one of Slurm's commands, and returns what it printed.
func call(ctx context.Context, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	command := exec.CommandContext(ctx, name, args...)
	command.Env = slices.DeleteFunc(os.Environ(), misleads)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must not end sbatch between submitting and saying so
	command.WaitDelay = time.Second
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said := strings.ReplaceAll(strings.TrimSpace(string(exit.Stderr)), "\n", "; ")
		return "", errors.New(cmp.Or(said, fmt.Sprintf("%s: %v", name, err)))
	}
	return string(output), err
}

// misleads reports whether a setting would hide our tasks from squeue or scancel, or change what sbatch does with them.
func misleads(setting string) bool {
	prefixes := []string{"SQUEUE_", "SCANCEL_", "SBATCH_WAIT=", "SBATCH_ARRAY_INX=", "SLURM_RESTART_COUNT="}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
}

// Available fails if this machine cannot submit to a cluster.
func Available() error {
	for _, name := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
		if _, err := exec.LookPath(name); err != nil {
			return diag.New(diag.Machine, "cannot submit to Slurm: %s is not on PATH", name).
				WithHint("run this on a login node of the cluster; `gpujob run` runs the jobs on this machine")
		}
	}
	return nil
}

// Nodes expands a list such as "gpu[01-04],big1".
func Nodes(ctx context.Context, list string) ([]string, error) {
	mistake := diag.New(diag.Job, "--each-node is %q, which is not a list of nodes", list).
		WithHint("write it as Slurm does, such as gpu[01-04,07],big1")
	// scontrol takes a list with a slash for a file, and expands one with an open bracket to nonsense.
	if !regexp.MustCompile(`^\w([\w.,-]|\[[\d,-]+\])*$`).MatchString(list) {
		return nil, mistake
	}
	output, err := call(ctx, "scontrol", "show", "hostnames", list)
	if err != nil {
		return nil, diag.New(diag.Machine, "cannot expand --each-node: %v", err)
	}
	var nodes []string
	for node := range strings.FieldsSeq(output) {
		if !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	if nodes == nil || slices.ContainsFunc(nodes, func(node string) bool { return node[0] == '.' }) {
		return nil, mistake
	}
	return nodes, nil
}

// By default a small suite is cut into fewShards, and a large one into shards of about jobsPerShard.
const (
	fewShards    = 8
	jobsPerShard = 100
)

// Shards returns how many shards to cut some jobs into: those wanted, or for 0 a number that suits the suite.
func Shards(ctx context.Context, wanted, jobs int) (int, error) {
	most := highestIndex(ctx)
	if wanted > most {
		return 0, diag.New(diag.Job, "--shards is %d, and this cluster's MaxArraySize allows %d", wanted, most)
	}
	return cmp.Or(wanted, min(jobs, max(fewShards, jobs/jobsPerShard), most)), nil
}

func highestIndex(ctx context.Context) int {
	size := 1001                                         // Slurm's default
	config, _ := call(ctx, "scontrol", "show", "config") // if the cluster does not answer, sbatch will say so
	if found := regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d{1,9})`).FindStringSubmatch(config); found != nil {
		size, _ = strconv.Atoi(found[1])
	}
	return max(size-1, 1)
}
