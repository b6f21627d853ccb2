// Package cli is the gpujob command: its subcommands, flags and exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// app is what every subcommand has.
type app struct {
	stdout, stderr io.Writer
	started        time.Time
	verbose        bool
	logFormat      string
	log            *slog.Logger
	began          bool // the command line was accepted
	exitStatus     int  // of a command that returns no error
}

// Main runs the command and returns its exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	interruptions := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		interruptions = append(interruptions, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), interruptions...)
	defer stop()
	context.AfterFunc(ctx, stop)                            // a second Ctrl-C ends the process at once
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // `gpujob run | head` still writes its reports

	a := &app{stdout: stdout, stderr: stderr, started: time.Now()}
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return a.exitStatus
	case !a.began:
		fmt.Fprintf(stderr, "gpujob: %s\n  see `%s --help`\n", diag.Printable(err.Error()), command.CommandPath())
		return result.ExitBadJob
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "gpujob: interrupted")
		return result.ExitInterrupted
	}
	a.complain(err)
	return int(diag.ClassOf(err))
}

func (a *app) complain(err error) {
	for _, problem := range diag.All(err) {
		prefix := ""
		if problem.Pos.File == "" {
			prefix = "gpujob: "
		}
		fmt.Fprintln(a.stderr, prefix+diag.Printable(problem.Error()))
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gpujob",
		Short: "Test GPU kernels from YAML jobs, on AMD, NVIDIA or no GPU",
		Long: `gpujob plays YAML jobs that fill buffers, launch kernels and check what they computed.

Exit status: 0 passed; 1 the code under test is wrong; 2 the job or the command is wrong;
3 the machine cannot do it; 130 interrupted.`,
		Example: `  gpujob init saxpy.hip > saxpy.yaml
  gpujob run saxpy.yaml
  gpujob run jobs/ --device gpu --junit report.xml`,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := command.ValidateRequiredFlags(); err != nil {
				return err
			}
			a.began = true
			return a.startLog()
		},
	}
	root.SetFlagErrorFunc(explainFlag)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().BoolVarP(&a.verbose, "verbose", "v", false, "log what gpujob does, to standard error")
	root.PersistentFlags().StringVar(&a.logFormat, "log-format", "text", "`format` of the log: text or json")
	completeWith(root, "log-format", "text", "json")
	root.AddCommand(a.runCommand(), a.benchCommand(), a.tuneCommand(), a.checkCommand(), a.initCommand(), a.inspectCommand(),
		a.buildCommand(), a.compareCommand(), a.reportCommand(), a.submitCommand(), a.diagnoseCommand(),
		a.devicesCommand(), a.schemaCommand(), a.versionCommand())
	return root
}

func (a *app) startLog() error {
	level := zerolog.InfoLevel
	if a.verbose {
		level = zerolog.DebugLevel
	}
	to := a.stderr
	switch a.logFormat {
	case "json":
	case "text":
		to = zerolog.ConsoleWriter{Out: to, NoColor: !hasColour(to), TimeFormat: time.TimeOnly}
	default:
		return diag.New(diag.Job, "--log-format is %q, and must be text or json", a.logFormat)
	}
	a.log = slog.New(zerolog.NewSlogHandler(zerolog.New(zerolog.SyncWriter(to)).Level(level).With().Timestamp().Logger()))
	return nil
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func hasColour(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// needs returns a check that a command has from least to most arguments, which it describes as what.
func needs(what string, least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s", command.Name(), what)
		}
		return nil
	}
}

func completeWith(command *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}
