package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/schemas"
)

// commit is set by the linker in a release archive, which is built without Go's own record of it.
var commit string

// buildVersion gives the module's version, which for `go install` ends with the commit, and the commit where it is known.
func buildVersion() string {
	version, revision, modified := "(devel)", commit, ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(info.Main.Version, version)
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				revision = setting.Value
			case setting.Key == "vcs.modified" && setting.Value == "true":
				modified = ", modified"
			}
		}
	}
	if revision == "" {
		return version
	}
	return fmt.Sprintf("%s (commit %s%s)", version, revision, modified)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the build", Example: "  gpujob version", Args: needs("no arguments", 0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(a.stdout, "gpujob %s, %s, %s/%s\n", buildVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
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
