package result_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/gpujob/gpujob/result"
)

func ExampleJob_AllProblems() {
	const text = `{"status": "failed", "jobs": [{"name": "copy", "steps": [
	  {"name": "launch copy", "problems": [{"exit_status": 1, "code": "illegal_address", "line": 9}]}]}]}`
	var report result.Report
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		log.Fatal(err)
	}
	for _, problem := range report.Jobs[0].AllProblems() {
		fmt.Println(problem.Line, problem.Code == result.CodeIllegalAddress)
	}
	// Output: 9 true
}
