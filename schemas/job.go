// Package schemas holds the JSON schemas of gpujob's files, for editors and other tools.
package schemas

import _ "embed" // the schemas are part of the binary

//go:embed job.schema.json
var job string

// Job returns the JSON schema of a job file. It describes a job's form; its formulas and names are checked on loading.
func Job() []byte { return []byte(job) }
