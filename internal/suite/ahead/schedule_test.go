package ahead

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain"
)

const compileTime = 100 * time.Millisecond

// rig stands in for every compiler. Its time is synctest's.
type rig struct {
	*Compilers
	*Schedule
	cold bool

	mutex                  sync.Mutex
	started, running, most int
	looked                 int
	compiled               []int
}

// newRig begins a queue in which each job has the one module that moduleOf numbers.
func newRig(t *testing.T, compilers, jobs int, moduleOf func(job int) int) *rig {
	r := &rig{cold: true}
	r.Compilers = &Compilers{workers: make([]compiler, compilers), start: func() compiler {
		r.locked(func() { r.started++ })
		return r
	}}
	r.Schedule = r.Begin(t.Context(), []Queue{{Jobs: jobs, Orders: func(job int) []toolchain.Order {
		r.looked++
		name := strconv.Itoa(moduleOf(job))
		return []toolchain.Order{{Module: &plan.Module{Name: name, Defines: []plan.Define{{Name: "V", Value: name}}}}}
	}}})
	t.Cleanup(r.Stop)
	return r
}

func (r *rig) locked(work func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	work()
}

func (r *rig) Precompile(ctx context.Context, order toolchain.Order) {
	if r.cold {
		r.missed()
	}
	r.locked(func() { r.running++; r.most = max(r.most, r.running) })
	defer r.locked(func() { r.running-- })
	select {
	case <-ctx.Done():
	case <-time.After(compileTime):
		number, _ := strconv.Atoi(order.Module.Name)
		r.locked(func() { r.compiled = append(r.compiled, number) })
	}
}

// play plays a job that takes so long, and whose module may be missing.
func (r *rig) play(job int, misses bool, lasts time.Duration) {
	defer r.Playing(0, job, false)()
	if misses {
		r.missed()
	}
	time.Sleep(lasts)
	synctest.Wait()
}

func own(job int) int { return job }

func TestAWarmSuiteCostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 4, 3000, own)
		for job := range 3000 {
			r.play(job, false, longJob/2)
		}
		if r.started+r.looked != 0 {
			t.Errorf("%d compilers started, and %d jobs were looked at", r.started, r.looked)
		}
	})
}

func TestAMissCompilesEachLaterModuleOnceOnAllCores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 4, 30, func(job int) int { return job % 9 })
		r.play(0, true, 2*compileTime)
		if slices.Sort(r.compiled); fmt.Sprint(r.compiled) != "[1 2 3 4 5 6 7 8]" || r.most != 4 {
			t.Errorf("%d at once compiled %v", r.most, r.compiled)
		}
	})
}

func TestJobsWithOneModuleStartNoCompiler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 4, 30, func(int) int { return 7 })
		if r.play(0, true, 2*longJob); r.started != 0 {
			t.Errorf("%d compilers started", r.started)
		}
	})
}

func TestCompilersLookOnlySoFar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 2, 1000, own)
		if r.play(0, true, time.Hour); len(r.compiled) != 2*jobsPerCompiler {
			t.Errorf("%d modules were compiled", len(r.compiled))
		}
	})
}

func TestALongJobLooksAhead(t *testing.T) {
	for cold, want := range map[bool]int{false: 1, true: 4} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, 4, 6, own)
			r.cold = cold
			if r.play(0, false, 2*longJob); r.started != want || len(r.compiled) != 5 {
				t.Errorf("cold %t: %d compilers compiled %v", cold, r.started, r.compiled)
			}
		})
	}
}

func TestNothingCompilesWhileTheHostIsTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 4, 9, own)
		for job := range 9 {
			done := r.Playing(0, job, true)
			before := len(r.compiled)
			if job > 0 && !slices.Contains(r.compiled, job) {
				t.Errorf("job %d began before its module was compiled", job)
			}
			r.missed()
			time.Sleep(2 * longJob)
			if r.running > 0 || len(r.compiled) > before {
				t.Errorf("a module was compiled during job %d", job)
			}
			done()
		}
		if r.most != 4 {
			t.Errorf("%d compiled at once", r.most)
		}
	})
}

func TestStoppingWaitsForNoCompile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 4, 100, own)
		r.play(0, true, compileTime/2)
		began := time.Now()
		r.Stop()
		r.missed()
		if synctest.Wait(); time.Since(began) != 0 || r.running != 0 || r.compiled != nil {
			t.Errorf("after %s, %d run and %v are compiled", time.Since(began), r.running, r.compiled)
		}
	})
}
