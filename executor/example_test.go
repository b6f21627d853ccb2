package executor_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gpujob/gpujob/executor"
	"github.com/gpujob/gpujob/pipeline"
	"github.com/gpujob/gpujob/result"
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

func ExamplePool() {
	pool, err := executor.Start(executor.Options{Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()
	jobs, err := pipeline.Find([]string{"../jobs/module_api_global.yaml"}, pipeline.Options{}, pipeline.Selection{})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	report := pool.Prepare(ctx, jobs, executor.Schedule{Repeats: 2}).Run(ctx, func(job *result.Job) {
		fmt.Println(job.Name, "with seed", job.Seed, job.Status)
	})
	fmt.Println("exit status", report.ExitStatus)
	// Output:
	// module_api_global with seed 0 passed
	// module_api_global with seed 1 passed
	// exit status 0
}
