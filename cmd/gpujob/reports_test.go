package main

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/gpujob/gpujob/schemas"
)

var reportSchema = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.MustCompileString("report.schema.json", string(schemas.Report()))
})

// valid FILE... holds each JSON report to the published schema, and each XML file to XML's syntax.
func valid(ts *testscript.TestScript, _ bool, paths []string) {
	for _, path := range paths {
		text := []byte(ts.ReadFile(path))
		if strings.HasSuffix(path, ".xml") {
			ts.Check(xml.Unmarshal(text, &struct{}{}))
			continue
		}
		var document any // as the validator takes it
		ts.Check(json.Unmarshal(text, &document))
		ts.Check(reportSchema().Validate(document))
	}
}
