package slurm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
)

// Resources is what each task asks of Slurm. What is empty is left to the defaults.
type Resources struct {
	Partition string
	GPUs      string // "2", "mi210:2", or "0" to ask for none
	Time      string // as Slurm writes it, or as "90m"
	Options   []string
}

// Check returns the mistakes that can be seen without the cluster.
func (r Resources) Check() error {
	var problems diag.List
	if !regexp.MustCompile(`^(([\w.-]+:)?\d+)?$`).MatchString(r.GPUs) {
		problems.Add(diag.New(diag.Job, "--gpus is %q, and must be a number, or a type and a number such as mi210:2", r.GPUs))
	}
	if !regexp.MustCompile(`^(?i:(\d+-)?\d+(:\d+){0,2}|unlimited|infinite|)$`).MatchString(r.timeLimit()) {
		problems.Add(diag.New(diag.Job, "--time is %q, and must be a time such as 90m, or as Slurm writes it, 1:30:00", r.Time))
	}
	for _, option := range r.Options {
		problems.Add(checkOption(option))
	}
	return problems.Err()
}

func checkOption(option string) error {
	if !strings.HasPrefix(option, "-") || strings.Trim(option, "-") == "" {
		return diag.New(diag.Job, "--sbatch is %q, which is not an option", option).
			WithHint("give an option and its value as one word, as in --sbatch=--mem=16G")
	}
	reserved := []struct {
		names []string
		why   string
	}{
		{[]string{"--array", "-a"}, "--shards says how large the array is"},
		{[]string{"--job-name", "-J"}, "gpujob finds its tasks by their name; --comment is free"},
		{[]string{"--output", "-o", "--error", "-e", "--open-mode"}, "the logs are kept under --work-dir"},
		{[]string{"--clusters", "--cluster", "-M"}, "set SLURM_CLUSTERS, which squeue and scancel read too"},
		{[]string{"--wait", "-W", "--wrap", "--test-only"}, "gpujob submits a script of its own, and waits for it"},
	}
	for _, group := range reserved {
		if isOneOf(option, group.names...) {
			return diag.New(diag.Job, "--sbatch cannot pass %q", option).WithHint("%s", group.why)
		}
	}
	return nil
}

// isOneOf reports whether an option, with or without its value, has one of the names.
func isOneOf(option string, names ...string) bool {
	name, _, _ := strings.Cut(option, "=")
	return slices.Contains(names, name) || slices.Contains(names, option[:min(2, len(option))])
}

func (r Resources) timeLimit() string {
	if limit, err := time.ParseDuration(r.Time); err == nil && limit > 0 {
		return strconv.Itoa(int((limit + time.Minute - 1) / time.Minute))
	}
	return r.Time
}

// options returns those for sbatch. The user's come last, and so prevail.
func (r Resources) options(usesGPU, wholeNode bool) []string {
	var options []string
	if r.Partition != "" {
		options = append(options, "--partition="+r.Partition)
	}
	if r.Time != "" {
		options = append(options, "--time="+r.timeLimit())
	}
	asksForGPUs := func(option string) bool {
		return isOneOf(option, "--gres", "--gpus", "-G", "--gpus-per-node", "--gpus-per-task", "--gpus-per-socket")
	}
	switch {
	case r.GPUs == "0":
	case r.GPUs != "":
		options = append(options, "--gres=gpu:"+r.GPUs)
	case !usesGPU || slices.ContainsFunc(r.Options, asksForGPUs):
	case wholeNode:
		options = append(options, "--gres=gpu:1", "--exclusive") // together they give all of a node's GPUs
	default:
		options = append(options, "--gres=gpu:1")
	}
	return append(options, r.Options...)
}
