package play_test

import (
	"runtime"
	"testing"

	"github.com/gpujob/gpujob/internal/play"
)

func TestALargeStructTakesNoAllocationForEachScalar(t *testing.T) {
	const scalars = 1 << 16
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	playPlan(t, planOf(t, `
types: {t: {a: {type: i8, count: 1 << 16}, b: f32}}
buffers: {y: {type: t, count: 2, init: 3}, out: {type: t, count: 1}}
steps: [{verify: {y: 3}}, {verify: {y: {equals: {a: 3}}}}]`), play.Options{}).want("passed", "passed")
	runtime.ReadMemStats(&after)
	if allocations := after.Mallocs - before.Mallocs; allocations > scalars/8 {
		t.Errorf("it took %d allocations", allocations)
	}
}
