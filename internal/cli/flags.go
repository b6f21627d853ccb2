package cli

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite/interruptible"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/pipeline"
)

// toolchainFlags say how to build modules.
type toolchainFlags struct{ config worker.Config }

func (f *toolchainFlags) add(flags *pflag.FlagSet) {
	options := &f.config.Toolchain
	flags.StringVar(&options.Toolkit, "toolkit", "", "take the runtime and the compiler from this `folder` alone")
	flags.StringArrayVar(&options.Options, "option", nil, "add a compiler `option` to every module; may be repeated")
	flags.StringArrayVar(&options.Include, "include", nil, "add an include `folder` to every module; may be repeated")
	flags.DurationVar(&f.config.HostTimeout, "host-timeout", play.DefaultHostTimeout, "time `limit` for compiling, filling, checking and exec")
}

func (f *toolchainFlags) check() error {
	if toolkit := f.config.Toolchain.Toolkit; toolkit != "" {
		if info, err := os.Stat(toolkit); err != nil || !info.IsDir() {
			return diag.New(diag.Machine, "--toolkit: there is no folder %s", toolkit)
		}
	}
	return checkPositive("--host-timeout", f.config.HostTimeout)
}

func checkPositive(flag string, limit time.Duration) error {
	if limit <= 0 {
		return diag.New(diag.Job, "%s is %s, and must be above 0", flag, limit)
	}
	return nil
}

// selectionFlags choose jobs and set their params.
type selectionFlags struct {
	set, tags, only, skip []string
	shard, tuned          string
}

func (f *selectionFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.set, "set", nil, "override a param, as `NAME=VALUE`; may be repeated")
	flags.StringArrayVar(&f.tags, "tag", nil, "take the jobs that have this `tag`; may be repeated, for any of them")
	flags.StringArrayVar(&f.only, "only", nil, "take the jobs whose name this `regex` matches; may be repeated")
	flags.StringArrayVar(&f.skip, "skip", nil, "leave out the jobs whose name this `regex` matches; may be repeated")
}

func (f *selectionFlags) addShard(flags *pflag.FlagSet) {
	flags.StringVar(&f.shard, "shard", "", "take one `part` of the suite, such as 2/8")
}

func (f *selectionFlags) addTuned(flags *pflag.FlagSet) {
	flags.StringVar(&f.tuned, "tuned", "", "of the jobs in this `file` from tune --save, take only the winners")
}

// jobChoice is the selection flags, parsed.
type jobChoice struct {
	pipeline.Options
	pipeline.Selection
	forTuning bool
}

// find returns no suite if the context ends first.
func (c jobChoice) find(ctx context.Context, paths []string) (*pipeline.Suite, error) {
	type outcome struct {
		suite *pipeline.Suite
		err   error
	}
	found, interrupted := interruptible.Do(ctx, func() outcome {
		find := pipeline.Find
		if c.forTuning {
			find = pipeline.FindForTuning
		}
		suite, err := find(paths, c.Options, c.Selection)
		return outcome{suite, err}
	})
	return found.suite, cmp.Or(interrupted, found.err)
}

func (f *selectionFlags) parse() (jobChoice, error) {
	selection := jobChoice{Options: pipeline.Options{Set: map[string]string{}, Tuned: f.tuned}, Selection: pipeline.Selection{Tags: f.tags}}
	var problems diag.List
	for _, setting := range f.set {
		name, value, _ := strings.Cut(setting, "=")
		if name == "" || value == "" {
			problems = append(problems, diag.New(diag.Job, "--set takes NAME=VALUE, and was given %q", setting))
		}
		selection.Set[strings.TrimSpace(name)] = value
	}
	compile := func(flag string, patterns []string) (compiled []*regexp.Regexp) {
		for _, pattern := range patterns {
			if expression, err := regexp.Compile(pattern); err != nil {
				problems = append(problems, diag.New(diag.Job, "%s: %v", flag, err))
			} else {
				compiled = append(compiled, expression)
			}
		}
		return compiled
	}
	selection.Only, selection.Skip = compile("--only", f.only), compile("--skip", f.skip)
	if f.shard != "" {
		index, count, _ := strings.Cut(f.shard, "/")
		var errIndex, errCount error
		selection.Shard, errIndex = strconv.Atoi(index)
		selection.Shards, errCount = strconv.Atoi(count)
		if errIndex != nil || errCount != nil || selection.Shard < 1 || selection.Shard > selection.Shards {
			problems = append(problems, diag.New(diag.Job, "--shard is %q, and must be one of 1/N to N/N, such as 2/8", f.shard))
		}
	}
	return selection, problems.Err()
}

// parseTargets reads the values of --arch, each of which may be a list.
func parseTargets(values []string) ([]device.Info, error) {
	if len(values) == 0 {
		return nil, nil
	}
	var targets []device.Info
	var problems diag.List
	for arch := range strings.SplitSeq(strings.Join(values, ","), ",") {
		target, err := device.Assumed(strings.TrimSpace(arch))
		targets = append(targets, target)
		problems.Add(err)
	}
	return targets, problems.Err()
}

func flagNames(flags *pflag.FlagSet) []string {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// given returns those of the named flags that the user gave, as words for another command line.
func given(flags *pflag.FlagSet, names ...string) []string {
	var words []string
	for _, name := range names {
		flag := flags.Lookup(name)
		if flag == nil || !flag.Changed {
			continue
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if flag.NoOptDefVal != "" && value == flag.NoOptDefVal {
				words = append(words, "--"+name)
			} else {
				words = append(words, "--"+name+"="+value)
			}
		}
	}
	return words
}
