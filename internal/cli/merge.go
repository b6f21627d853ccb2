package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

func (a *app) reportCommand() *cobra.Command {
	var flags reportFlags
	command := &cobra.Command{
		Use:     "report REPORT.json...",
		Short:   "Merge JSON reports, and write them in any format",
		Example: "  gpujob report shards/*.json --junit all.xml --html all.html",
		Args:    needs("JSON reports", 1, math.MaxInt), ValidArgsFunction: completeFiles("json"),
	}
	flags.add(command.Flags())
	command.RunE = func(command *cobra.Command, paths []string) error {
		publisher, err := flags.publisher(a, command.Flags(), paths)
		if err != nil {
			return err
		}
		var reports []*result.Report
		var problems diag.List
		for _, path := range paths {
			read, err := report.Read(path)
			problems.Add(err)
			if err == nil {
				reports = append(reports, read)
			}
		}
		merged := report.Merge(reports)
		merged.Problems = append(merged.Problems, diag.Problems(problems.Err())...)
		_ = publisher.text.Jobs(merged.Jobs) // a reader that has gone is no reason to write no files
		publisher.finish(merged)
		return nil
	}
	return command
}
