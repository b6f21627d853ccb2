package play

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// Every band is read after every step in a job with at most fewBuffers, or in which that comes to at most fewReadings.
const (
	fewBuffers  = 32
	fewReadings = 8192
)

// patrol chooses the guard bands to read after each top-level step that has run code. Reading them all costs steps × buffers, so
// a large job reads those of the buffers that the step can reach, and all of them only where it could end. Damage stays until it
// is read, and the player's owner then plays the job again to find the step.
type patrol struct {
	places   map[string]int  // each buffer's among the job's arrays
	watched  map[string]bool // those to read after every step
	readsAll bool
	lastCode int // the last step that can run code

	ran     []*Step          // those that have run code
	sweptAt int              // how many had, when all the bands were last read
	readAt  map[*storage]int // and when one buffer's were
}

func newPatrol(job *plan.Job, steps []*Step, options *Options) patrol {
	p := patrol{places: map[string]int{}, watched: map[string]bool{}, readAt: map[*storage]int{}}
	watch := func(name string) { p.watched[name] = true }
	for n, a := range job.Arrays {
		if a.Module == "" {
			p.places[a.Name] = n
		}
		for _, name := range a.Init.Targets() {
			watch(name)
		}
	}
	for _, name := range options.Suspects {
		watch(name)
	}
	var swaps []plan.Swap
	readings := 0
	for n, s := range steps {
		if s.runsCode() {
			p.lastCode, readings = n, readings+len(p.places)
		}
		for _, write := range s.effects.Writes {
			for _, name := range write.Values.Targets() {
				watch(name)
			}
		}
		swaps = append(swaps, s.effects.Swaps...)
	}
	if len(p.watched) > 0 { // their memory may take any of these names
		for _, pair := range swaps {
			watch(pair[0])
			watch(pair[1])
		}
	}
	p.readsAll = options.Strict || options.Stepwise || len(p.places) <= fewBuffers || readings <= fewReadings
	return p
}

// reachedBy lists the buffers whose bands are always read after a step, in the job's order.
func (p *patrol) reachedBy(s *Step) []string {
	names := maps.Clone(p.watched)
	var pass func([]*plan.Argument)
	pass = func(args []*plan.Argument) {
		for _, arg := range args {
			if arg.Pointer != nil {
				names[arg.Pointer.Array] = true
			}
			pass(arg.Members)
		}
	}
	pass(s.effects.Passes)
	for _, write := range s.effects.Writes {
		names[write.Array.Text] = true
	}
	for _, pair := range s.effects.Swaps {
		names[pair[0]], names[pair[1]] = true, true
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { _, isBuffer := p.places[name]; return !isBuffer })
	return slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Compare(p.places[a], p.places[b]) })
}

// isLastChance reports whether the job could pass with no later step reading any band. A step that must fail can end it, and
// must not meet that with an earlier step's damage.
func (r *run) isLastChance(s *Step) bool {
	if s.index >= r.patrol.lastCode {
		return true
	}
	for step := range plan.Walk(r.job.Steps[s.index:][:2]) {
		if step.Fails != nil && step.Fails.RuinsDevice() {
			return true
		}
	}
	return false
}

// patrolAfter fails a top-level step for each damaged band that it finds.
func (r *run) patrolAfter(s *Step, ranCode bool, report *result.Step) error {
	p := &r.patrol
	if ranCode {
		p.ran = append(p.ran, s)
	}
	if p.sweptAt == len(p.ran) {
		return nil
	}
	r.begin(Checking)
	if !p.readsAll && !r.isLastChance(s) {
		if !ranCode {
			return nil
		}
		for _, name := range p.reachedBy(s) {
			if err := r.inspect(r.arrays[name], s, report); err != nil {
				return err
			}
			p.readAt[r.arrays[name].storage] = len(p.ran)
		}
		return nil
	}
	for _, written := range r.job.Arrays {
		if written.Module == "" {
			if err := r.inspect(r.arrays[written.Name], s, report); err != nil {
				return err
			}
		}
	}
	p.sweptAt = len(p.ran)
	return nil
}

// inspect reads one buffer's bands. Damage that an earlier step may have done makes the buffer a suspect.
func (r *run) inspect(a *array, s *Step, report *result.Step) error {
	damage, err := a.checkGuards()
	for _, problem := range damage {
		record(report, diag.Place(problem, s.Pos))
	}
	if damage == nil {
		return err
	}
	p := &r.patrol
	if soundAt := max(p.sweptAt, p.readAt[a.storage]); soundAt < len(p.ran) && p.ran[soundAt] != s {
		r.end.Suspects = append(r.end.Suspects, a.Name)
		note(report, fmt.Sprintf("any step from line %d on may have made the write beside %s", p.ran[soundAt].Pos.Line, a.Name))
	}
	return err
}
