// Command gpujob plays YAML jobs that test GPU kernels, and reports PASSED or FAILED for each step.
package main

import (
	"os"

	"github.com/gpujob/gpujob/internal/cli"
	"github.com/gpujob/gpujob/internal/worker"
)

func main() {
	worker.ServeIfWorker()
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
