package pipeline_test

import (
	"errors"
	"fmt"

	"github.com/gpujob/gpujob/pipeline"
)

func ExampleParse() {
	const job = `
buffers: {y: {type: f32, count: 4, init: i}}
steps:
  - verify: {z: i}
`
	_, err := pipeline.Parse("made.yaml", []byte(job), pipeline.Options{})
	if mistakes, ok := errors.AsType[*pipeline.Error](err); ok {
		for _, problem := range mistakes.Problems {
			fmt.Println(problem.File, problem.Line, problem.Column, problem.Message)
		}
	}
	// Output: made.yaml 4 14 unknown array "z"
}
