package report

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/gpujob/gpujob/result"
)

// commit is set by the linker in a release archive, which is built without Go's own record of it.
var commit string

const modulePath = "github.com/gpujob/gpujob"

// New begins the report of a run that starts now. Add its jobs, and then [Conclude] it.
func New() *result.Report {
	return &result.Report{Gpujob: Build(), Started: time.Now().UTC().Truncate(time.Millisecond)}
}

// Build names this build of gpujob: its version, and its commit where that is known.
func Build() string {
	version, revision, modified := "(devel)", commit, ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == modulePath { // in another program, whose commit is not gpujob's
				return dependency.Version
			}
		}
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
