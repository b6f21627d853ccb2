package pipeline_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/pipeline"
)

func ExampleLoad() {
	jobs, err := pipeline.Load("testdata/ramp.yaml", pipeline.Options{Set: map[string]string{"N": "4096"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, job := range jobs {
		fmt.Println(job.Name(), job.File(), job.Tags())
	}
	// Output:
	// ramp[T=float,N=4096] testdata/ramp.yaml [smoke]
	// ramp[T=int,N=4096] testdata/ramp.yaml [smoke]
}

func TestLoadRefuses(t *testing.T) {
	for _, c := range []struct{ path, name, value, want string }{
		{"testdata/absent.yaml", "N", "1", "testdata/absent.yaml: cannot read the file"},
		{"testdata/ramp.yaml", "M", "1", `cannot set "M"`},
		{"testdata/ramp.yaml", "T", "flaot", `testdata/ramp.yaml:6:13: unknown type "flaot"`},
	} {
		jobs, err := pipeline.Load(c.path, pipeline.Options{Set: map[string]string{c.name: c.value}})
		if jobs != nil || err == nil || strings.Count(err.Error(), c.want) != 1 {
			t.Errorf("%+v: got %v, %v", c, jobs, err)
		}
	}
}
