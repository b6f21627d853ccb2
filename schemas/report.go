package schemas

import _ "embed" // the schemas are part of the binary

//go:embed report.schema.json
var report string

// Report returns the JSON schema of the report that `gpujob run --json` writes. It allows fields that it does not name,
// since later releases add some.
func Report() []byte { return []byte(report) }
