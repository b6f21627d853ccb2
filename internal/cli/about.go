package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/schemas"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the build", Example: "  gpujob version", Args: needs("no arguments", 0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(a.stdout, "gpujob %s, %s, %s/%s\n", report.Build(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}

func (a *app) schemaCommand() *cobra.Command {
	var ofReport bool
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON schema of a job, for editors, or of a report",
		Example: `  gpujob schema > gpujob.schema.json
  # then begin each job with:  # yaml-language-server: $schema=gpujob.schema.json
  gpujob schema --report > report.schema.json`,
		Args: needs("no arguments", 0, 0),
		RunE: func(*cobra.Command, []string) error {
			schema := schemas.Job
			if ofReport {
				schema = schemas.Report
			}
			_, err := a.stdout.Write(schema())
			return err
		},
	}
	command.Flags().BoolVar(&ofReport, "report", false, "print the schema of the report that --json writes")
	return command
}
