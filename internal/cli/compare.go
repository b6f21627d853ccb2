package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

func (a *app) compareCommand() *cobra.Command {
	var threshold string
	command := &cobra.Command{
		Use:     "compare BASE.json NEW.json",
		Short:   "Judge two bench reports, and exit with 1 on a regression",
		Example: "  gpujob compare base.json new.json --threshold 5%",
		Args:    needs("two JSON reports of `gpujob bench`: the base, then the new one", 2, 2), ValidArgsFunction: completeFiles("json"),
	}
	command.Flags().StringVar(&threshold, "threshold", strconv.FormatFloat(100*bench.DefaultThreshold, 'g', -1, 64)+"%",
		"a significant slowdown above this `percentage` is a regression")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		var problems diag.List
		percent, err := strconv.ParseFloat(strings.TrimSuffix(threshold, "%"), 64)
		if isSensible := percent >= 0 && percent <= 1e6; err != nil || !isSensible {
			problems = append(problems, diag.New(diag.Job, "--threshold is %q, and must be a percentage such as 5%%", threshold))
		}
		paceCollector()
		base, err := report.Read(paths[0])
		problems.Add(err)
		next, err := report.Read(paths[1])
		problems.Add(err)
		if problems != nil {
			return problems
		}
		comparison := bench.Compare(base, next, percent/100)
		if err := comparison.Write(a.stdout); err != nil {
			return err
		}
		if !comparison.Regressed() {
			return comparison.Err()
		}
		a.complain(comparison.Err())
		a.exitStatus = result.ExitFailed
		return nil
	}
	return command
}
