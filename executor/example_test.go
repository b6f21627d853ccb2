package executor_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gpujob/gpujob/executor"
	"github.com/gpujob/gpujob/pipeline"
)

func Example() {
	jobs, err := pipeline.Load("../jobs/module_api_global.yaml", pipeline.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	device, err := executor.Open(ctx, executor.Options{Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()

	outcome, err := device.Run(ctx, jobs[0])
	if err != nil {
		fmt.Println("the job could not be played:", err)
	}
	for _, step := range outcome.Steps {
		fmt.Println(step.Status, step.Name)
	}
	// Output:
	// passed copy A to B
	// passed set the globals
	// passed add the globals
}
