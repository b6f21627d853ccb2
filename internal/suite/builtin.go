package suite

import (
	"io/fs"
	"path"
	"strings"

	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/jobs/fleet"
)

// builtInFiles lists the jobs that are part of gpujob, if root is their folder.
func builtInFiles(root string) (files []string) {
	if path.Clean(root) == fleet.Path {
		entries, _ := fleet.Jobs.ReadDir(".") // the folder is in the binary
		for _, entry := range entries {
			files = append(files, path.Join(fleet.Path, entry.Name()))
		}
	}
	return files
}

// load reads a job file from the binary, or else from the disk.
func load(file string, options loader.Options) *loader.File {
	if name, builtIn := strings.CutPrefix(file, fleet.Path+"/"); builtIn {
		if text, err := fs.ReadFile(fleet.Jobs, name); err == nil {
			return loader.Parse(file, text, options)
		}
	}
	return loader.Load(file, options)
}
