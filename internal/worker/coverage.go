package worker

import (
	"path/filepath"
	"runtime/coverage"
)

// coveredProgram is set only by .ci/coverage, through the linker. It is a gpujob built with -cover, which then serves as
// every worker. It does so from its main function, since Go cannot write counters before that has begun.
var coveredProgram string

// saveCoverage writes the counters beside the program. A worker is ended by SIGKILL, so it cannot leave that to its exit.
func saveCoverage() {
	if coverage.WriteCountersDir(filepath.Dir(coveredProgram)) == nil {
		_ = coverage.ClearCounters() // it fails only where writing has
	}
}
