package schemas_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/gpujob/gpujob/schemas"
)

func ExampleJob() {
	var schema struct{ Required []string }
	if err := json.Unmarshal(schemas.Job(), &schema); err != nil {
		log.Fatal(err)
	}
	fmt.Println("every job has", schema.Required)
	// Output: every job has [steps]
}
