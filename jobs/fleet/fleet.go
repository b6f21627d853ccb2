// Package fleet holds the jobs that `gpujob diagnose` plays.
package fleet

import "embed"

// Path stands for this folder on a command line, wherever gpujob runs.
const Path = "builtin:fleet"

// Jobs has the folder's job files. They name no other file.
//
//go:embed *.yaml
var Jobs embed.FS
