package action

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/play/bind"
)

// bundle is a compiled `together`.
type bundle struct {
	*Together
	step     *play.Step
	reads    []formula.Read
	evaluate []func() (item, error) // for each operation
	streams  *play.Streams
	inGraph  *pass // what the graph was last made of

	mutex   sync.Mutex
	results []returned // of the calls and callbacks that have run
}

// item is an operation with its values: a series of the runtime's operations, or a call.
type item struct {
	series  []device.Operation
	call    *invocation
	library device.Library
}

type returned struct {
	call  *invocation
	value int32
	err   error
}

func (b *bundle) add(o *Operation) (err error) {
	var series func() ([]device.Operation, error)
	var m *mover
	switch {
	case o.Call != nil:
		return b.addCall(o)
	case o.Launch != nil:
		c, err := o.Launch.compile(b.step)
		if err != nil {
			return err
		}
		series, b.reads = c.operations, append(b.reads, c.bound.Reads...)
	case o.Copy != nil:
		m, err = o.Copy.compile(b.step)
	default:
		m, err = o.Memset.compile(b.step)
	}
	if err != nil {
		return err
	}
	if m != nil {
		series, b.reads = m.operations, append(b.reads, m.Reads...)
	}
	b.evaluate = append(b.evaluate, func() (item, error) {
		all, err := series()
		return item{series: all}, err
	})
	return nil
}

func (b *bundle) addCall(o *Operation) error {
	bound, err := bind.CompileCall(o.Call.Args, o.Call.Returns, b.step.Scope())
	b.reads = append(b.reads, bound.Reads...)
	b.evaluate = append(b.evaluate, func() (it item, err error) {
		it.call = &invocation{Call: o.Call, step: b.step}
		if it.call.args, it.call.expected, err = bound.Evaluate(b.step.Inputs()); err != nil {
			return it, err
		}
		err = b.step.Do(play.Call, play.WorkFunc(func(device.Queue) (err error) {
			it.library, err = o.Call.open(b.step)
			return err
		}))
		if o.IsCallback {
			it.series = []device.Operation{{Callback: func() {
				value, err := it.library.Callback(o.Call.Function.Text, it.call.args)
				b.keep(returned{it.call, value, err})
			}}}
		}
		return it, err
	})
	return err
}

func (b *bundle) keep(result returned) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.results = append(b.results, result)
}

func (b *bundle) takeResults() []returned {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	results := b.results
	b.results = nil
	return results
}

// run evaluates every operation before it queues the first, so that loading a module cannot put them in order.
func (b *bundle) run() (err error) {
	p := &pass{bundle: b, seed: b.step.NextSeed(), moves: b.step.Moves()}
	for n, evaluate := range b.evaluate {
		var it item
		if err := b.step.On(b.Operations[n].Device, func() (err error) {
			it, err = evaluate()
			return err
		}); err != nil {
			return diag.Place(err, b.Operations[n].Pos)
		}
		for k := range it.series {
			it.series[k].Name = b.Operations[n].Name
		}
		p.items = append(p.items, it)
	}
	b.step.Note("via " + b.Via)
	if !slices.ContainsFunc(p.items, func(it item) bool { return it.series != nil || it.call != nil }) {
		return nil
	}
	if b.streams, err = b.step.Streams(b.Streams, b.devices(), b.Via != viaStreams); err != nil {
		return err
	}
	b.takeResults() // those of a benchmark's repeats
	if err := b.step.Do(play.Queued, p); err != nil || !slices.ContainsFunc(b.Operations, func(o *Operation) bool { return o.Call != nil }) {
		return err
	}
	if err := b.step.Do(play.Setup, play.WorkFunc(func(device.Queue) error { return nil })); err != nil { // which waits
		return err
	}
	for _, result := range b.takeResults() {
		if result.err != nil && diag.ClassOf(result.err) != diag.UnderTest {
			return diag.Place(result.err, result.call.Function.Pos)
		} else if result.err != nil {
			b.step.Fail(diag.Place(result.err, result.call.Function.Pos))
		}
		result.call.judge(result.value)
	}
	return nil
}

func (t *Together) devices() (devices []int) {
	for _, o := range t.Operations {
		devices = append(devices, o.Device)
	}
	return devices
}

// pass is the work of one pass.
type pass struct {
	*bundle
	items []item
	seed  uint64
	moves int
}

// Repeat waits around a launcher, which may use streams of its own that nothing else would put inside the time.
func (p *pass) Repeat() play.Work {
	if p.Via != viaStreams || !slices.ContainsFunc(p.Operations, func(o *Operation) bool { return o.Call != nil && !o.IsCallback }) {
		return p
	}
	return play.WorkFunc(func(queue device.Queue) error {
		if err := queue.Wait(); err != nil {
			return err
		}
		return cmp.Or(p.Do(queue), queue.Wait())
	})
}

func (p *pass) Do(queue device.Queue) (err error) {
	if p.Via == viaStreams {
		return p.enqueue(queue)
	}
	graph, origin := p.streams.Graph, p.streams.Origin
	switch {
	case p.inGraph != nil && p.moves == p.inGraph.moves && slices.EqualFunc(p.items, p.inGraph.items, item.equal):
	case p.Via == viaGraph:
		err = graph.Build(p.nodes())
	case p.Via == viaClone:
		err = graph.BuildClone(p.nodes())
	default:
		err = graph.Capture(origin, func() error { return p.enqueue(origin) })
	}
	if p.inGraph = nil; err != nil {
		return err
	}
	p.inGraph = p
	return graph.Launch(queue)
}

func (a item) equal(b item) bool {
	if a.call != nil {
		return slices.Equal(a.call.args, b.call.args) && a.call.expected == b.call.expected
	}
	return slices.EqualFunc(a.series, b.series, func(a, b device.Operation) bool {
		switch x, y := a.Launch, b.Launch; {
		case a.Copy != nil:
			return *a.Copy == *b.Copy
		case a.Fill != nil:
			return *a.Fill == *b.Fill
		default:
			return x.Grid == y.Grid && x.Block == y.Block && x.Cluster == y.Cluster && x.Shared == y.Shared && bytes.Equal(x.Args, y.Args)
		}
	})
}

// enqueue forks the streams from origin, and joins them to it again. That orders none of them before another.
func (p *pass) enqueue(origin device.Queue) error {
	queues, fork, joins := p.streams.Queues, p.streams.Fork, p.streams.Joins
	if err := origin.Record(fork); err != nil {
		return err
	}
	for _, queue := range queues {
		if err := queue.After(fork); err != nil {
			return err
		}
	}
	for _, n := range p.order() {
		if err := p.enqueueOne(n, queues[p.Operations[n].Stream]); err != nil {
			return diag.Place(err, p.Operations[n].Pos)
		}
	}
	for n, queue := range queues {
		if err := queue.Record(joins[n]); err != nil {
			return err
		}
		if err := origin.After(joins[n]); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) enqueueOne(n int, queue device.Queue) error {
	o, it := p.Operations[n], p.items[n]
	for _, earlier := range o.After {
		if err := queue.After(p.streams.Ends[earlier]); err != nil {
			return err
		}
	}
	if o.Call != nil && !o.IsCallback {
		value, err := it.library.Start(o.Call.Function.Text, it.call.on(queue))
		p.keep(returned{it.call, value, err})
	}
	if err := enqueueAll(queue, it.series); err != nil {
		return err
	}
	if slices.ContainsFunc(p.Operations[n+1:], func(later *Operation) bool { return slices.Contains(later.After, n) }) {
		return queue.Record(p.streams.Ends[n])
	}
	return nil
}

// before lists the operations that must end before the nth begins.
func (t *Together) before(n int) []int {
	for earlier := n - 1; earlier >= 0; earlier-- {
		if t.Operations[earlier].Stream == t.Operations[n].Stream {
			return append(slices.Clip(t.Operations[n].After), earlier)
		}
	}
	return t.Operations[n].After
}

// order is as written on a GPU. The cpu device does work as it is queued, so there the seed chooses among the orders that a GPU
// might take. Calls keep their own order, as they run on the host.
func (p *pass) order() []int {
	var order []int
	done, random := make([]bool, len(p.items)), rand.New(rand.NewPCG(p.seed, 0))
	for len(order) < len(done) {
		var ready []int
		callWaits := false
		for n, o := range p.Operations {
			isCall := o.Call != nil && !o.IsCallback && !done[n]
			if !done[n] && (!isCall || !callWaits) && !slices.ContainsFunc(p.before(n), func(earlier int) bool { return !done[earlier] }) {
				ready = append(ready, n)
			}
			if callWaits = callWaits || isCall; ready != nil && p.step.Target().Kind != device.CPU {
				break
			}
		}
		next := ready[random.IntN(len(ready))]
		order, done[next] = append(order, next), true
	}
	return order
}

// nodes makes a chain of each series. What follows an empty series follows what that would have.
func (p *pass) nodes() (nodes []device.Node) {
	ends := make([][]int, len(p.items))
	for _, n := range p.order() {
		for _, earlier := range p.before(n) {
			ends[n] = append(ends[n], ends[earlier]...)
		}
		slices.Sort(ends[n])
		ends[n] = slices.Compact(ends[n])
		for _, operation := range p.items[n].series {
			nodes = append(nodes, device.Node{Operation: operation, After: ends[n]})
			ends[n] = []int{len(nodes) - 1}
		}
	}
	return nodes
}
