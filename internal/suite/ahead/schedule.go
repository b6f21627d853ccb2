package ahead

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
)

const (
	// jobsPerCompiler bounds how far a miss makes the compilers look, so that one costs a long warm suite little, and a long
	// cold one does not push its own modules out of the cache.
	jobsPerCompiler = 32
	// longJob is how long a job plays before one compiler looks ahead even though nothing has missed.
	longJob = time.Second
)

// Queue is the jobs that one device plays, in order.
type Queue struct {
	Jobs   int
	Orders func(job int) []toolchain.Order
}

// lane is the progress through a queue.
type lane struct {
	Queue
	playing int // the device builds this job's modules itself
	next    int // the first job that has not been looked at
	horizon int // the first that may not be yet
}

// Schedule hands the modules of some queues to the compilers. It does nothing until a module is missing from the cache or a
// job is long, so a warm suite of quick jobs starts no process.
type Schedule struct {
	compilers *Compilers
	ctx       context.Context //nolint:containedctx // it bounds the goroutines that wake starts
	cancel    context.CancelFunc

	mutex   sync.Mutex
	settled sync.Cond // is signalled when a compiler ends its order
	lanes   []lane
	seen    map[cache.Key]bool
	pending []toolchain.Order
	busy    []bool // for each compiler
	allowed int    // how many compilers may work
	timed   int    // how many jobs are timing the host
}

// Begin returns a schedule, which must be stopped before the next begins.
func (c *Compilers) Begin(ctx context.Context, queues []Queue) *Schedule {
	s := &Schedule{compilers: c, seen: map[cache.Key]bool{}, busy: make([]bool, len(c.workers))}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.settled.L = &s.mutex
	for _, queue := range queues {
		s.lanes = append(s.lanes, lane{Queue: queue})
	}
	c.schedule.Store(s)
	return s
}

// Stop abandons the compiles that have not ended.
func (s *Schedule) Stop() {
	s.cancel()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.settle()
}

// Playing says that a queue's device is to play a job, until done is called. For a job that times the host, it first waits
// for the compilers to finish all that is in reach, and they then rest until it is done.
func (s *Schedule) Playing(queue, job int, timesHost bool) (done func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !timesHost {
		s.lanes[queue].playing = job
		long := time.AfterFunc(longJob, func() { s.wake(1) })
		return func() { long.Stop() }
	}
	s.settle()
	s.lanes[queue].playing = job
	s.timed++
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.timed--
		s.dispatch()
	}
}

func (s *Schedule) settle() {
	for slices.Contains(s.busy, true) {
		s.settled.Wait()
	}
}

// wake lets at least this many compilers work on the jobs that follow those being played.
func (s *Schedule) wake(compilers int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.allowed = min(max(s.allowed, compilers), len(s.busy))
	for n := range s.lanes {
		l := &s.lanes[n]
		l.horizon = min(l.playing+1+jobsPerCompiler*len(s.busy), l.Jobs)
	}
	s.dispatch()
}

// dispatch gives an order to each compiler that is free.
func (s *Schedule) dispatch() {
	for n, busy := range s.busy[:s.allowed] {
		if busy {
			continue
		}
		order, found := s.take()
		if !found {
			return
		}
		s.busy[n] = true
		go s.work(n, order)
	}
}

func (s *Schedule) work(n int, order toolchain.Order) {
	c := s.compilers
	if c.workers[n] == nil {
		c.workers[n] = c.start()
	}
	c.workers[n].Precompile(s.ctx, order)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.busy[n] = false
	s.dispatch()
	s.settled.Broadcast()
}

// take returns the order that is needed soonest, if any may be compiled now.
func (s *Schedule) take() (order toolchain.Order, found bool) {
	for s.timed == 0 && s.ctx.Err() == nil {
		if len(s.pending) > 0 {
			order, s.pending = s.pending[0], s.pending[1:]
			return order, true
		}
		l := s.mostUrgent()
		if l == nil {
			break
		}
		for _, order := range l.Orders(l.next) {
			if key := order.Key(); !s.seen[key] {
				s.seen[key] = true
				if l.next > l.playing {
					s.pending = append(s.pending, order)
				}
			}
		}
		l.next++
	}
	return order, false
}

// mostUrgent returns the lane that has been looked at least far ahead, or nil if all have reached their horizons.
func (s *Schedule) mostUrgent() (urgent *lane) {
	for n := range s.lanes {
		l := &s.lanes[n]
		l.next = max(l.next, l.playing)
		if l.next < l.horizon && (urgent == nil || l.next-l.playing < urgent.next-urgent.playing) {
			urgent = l
		}
	}
	return urgent
}
