package report_test

import (
	"fmt"
	"io"
	"log"

	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

func Example() {
	r := report.New()
	r.Jobs = append(r.Jobs, result.Job{ // as executor's Run returns it
		Name: "saxpy", File: "saxpy.yaml", Status: result.Passed, Device: result.Device{ID: "cpu"},
		Steps: []result.Step{{Name: "launch saxpy", Status: result.Passed}},
	})
	report.Conclude(r)
	if err := report.JUnit(io.Discard, r); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.ExitStatus, r.Message)
	// Output: 0 1 step passed, in 1 job on cpu
}
