package flow

import (
	"strconv"
	"testing"

	"github.com/gpujob/gpujob/internal/job/plan"
)

func TestALaunchGoesThroughOnlyWhatIsNewlyReached(t *testing.T) {
	a := analysis{storage: map[string]*storage{}}
	for n := range 1000 {
		name := strconv.Itoa(n)
		a.storage[name] = &storage{}
		a.act(plan.Effects{RunsCode: true, Passes: []*plan.Argument{{Pointer: &plan.Pointer{Array: name}}}}, plan.Always)
		if !a.of(name).written || cap(a.reached) > 8 {
			t.Fatalf("launch %d went through %d arrays, and left its own as %+v", n, cap(a.reached), a.of(name))
		}
	}
}

func TestPointersCopiedToAndFroAreKeptOnce(t *testing.T) {
	a := analysis{storage: map[string]*storage{"out": {}}}
	a.point(a.of("x"), a.of("out"))
	for range 20 {
		a.act(plan.Effects{Writes: []plan.Write{{Array: plan.Name{Text: "y"}, From: "x"}, {Array: plan.Name{Text: "x"}, From: "y"}}}, plan.Always)
	}
	a.act(plan.Effects{RunsCode: true, Passes: []*plan.Argument{{Pointer: &plan.Pointer{Array: "y"}}}}, plan.Always)
	if targets := len(a.of("y").targets); targets != 1 || !a.of("out").written {
		t.Errorf("y has %d targets, and what it points to is %+v", targets, a.of("out"))
	}
}
