package gpu

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/hostfunc"
)

// mostRetired is how many executables and sets of host functions a graph keeps before it waits for the device to release them.
const mostRetired = 64

type graph struct {
	gpu *gpu

	source     Graph      // what executable was made of
	executable Executable // nil if there is nothing to launch
	nodes      []node     // as Build last left them
	outline    []step     // as Capture last saw it
	keys       []hostfunc.Key
	failure    error // of the last Build or Capture

	retired []func() error // each releases something that a running launch may still use
}

// node is a node of the runtime's graph. An operation may take several.
type node struct {
	Work
	after []int
}

func (g *gpu) NewGraph() (device.Graph, error) {
	if err := g.ready(); err != nil {
		return nil, err
	}
	return &graph{gpu: g}, nil
}

func (r *graph) Build(operations []device.Node) error      { return r.build(operations, false) }
func (r *graph) BuildClone(operations []device.Node) error { return r.build(operations, true) }

func (r *graph) build(operations []device.Node, cloned bool) error {
	return r.change(func() error {
		nodes, err := r.lower(operations)
		if err != nil || r.update(nodes) {
			return err
		}
		r.retireExecutable()
		if len(nodes) == 0 {
			return nil
		}
		if r.source, err = r.gpu.driver.NewGraph(); err != nil {
			return r.gpu.explain(err, "make a graph")
		}
		for _, n := range nodes {
			if err := r.source.Add(n.Work, n.after); err != nil {
				return r.gpu.explainWork(err, n.Work)
			}
		}
		if cloned {
			if err := r.replaceWithClone(); err != nil {
				return r.gpu.explain(err, "clone a graph")
			}
		}
		r.nodes = nodes
		return r.instantiate()
	})
}

// replaceWithClone destroys the original at once, which shows a clone that still depends on it.
func (r *graph) replaceWithClone() error {
	original := r.source
	clone, err := original.Clone()
	if err != nil {
		return err
	}
	r.source = clone
	return original.Destroy()
}

// change gives the graph new contents. If that fails, the old ones are gone too.
func (r *graph) change(remake func() error) error {
	r.retireKeys()
	if len(r.retired) >= mostRetired {
		r.failure = r.gpu.explain(cmp.Or(r.gpu.driver.Synchronize(), r.release()), "release a graph")
	} else {
		r.failure = nil
	}
	if r.failure == nil {
		r.failure = remake()
	}
	if r.failure != nil {
		r.retireExecutable()
	}
	return r.failure
}

func (r *graph) instantiate() (err error) {
	r.executable, err = r.source.Instantiate()
	return r.gpu.explainRequest(err, "the graph", "instantiate a graph")
}

// lower returns the runtime's nodes. Those of one operation form a chain.
func (r *graph) lower(operations []device.Node) ([]node, error) {
	var nodes []node
	last := make([]int, len(operations))
	for n := range operations {
		calls, err := r.calls(&operations[n].Operation)
		if err != nil {
			return nil, err
		}
		var after []int
		for _, earlier := range operations[n].After {
			after = append(after, last[earlier])
		}
		slices.Sort(after)
		after = slices.Compact(after) // the runtimes refuse an edge twice
		for _, work := range calls {
			nodes = append(nodes, node{work, after})
			after = []int{len(nodes) - 1}
		}
		last[n] = len(nodes) - 1
	}
	return nodes, nil
}

func (r *graph) calls(operation *device.Operation) ([]Work, error) {
	if operation.Launch != nil {
		launch := *operation.Launch
		launch.Args, launch.Buffers = slices.Clone(launch.Args), nil
		return []Work{{Launch: &launch}}, r.gpu.checkLaunch(&launch)
	}
	if function := hostFunction(operation, true); function != nil {
		r.keys, r.gpu.hostWrites = append(r.keys, hostfunc.Register(function)), true
		return []Work{{Host: r.keys[len(r.keys)-1]}}, nil
	}
	isOneNode := func(fill *device.Fill) bool { return fill.Rank <= 2 && r.gpu.driver.FillFunction(fill, true) != "" }
	return split(operation, isOneNode), r.gpu.keepInOrder(operation.Copy)
}

// update sets the nodes that have changed, and reports whether that was enough.
func (r *graph) update(nodes []node) bool {
	alike := func(a, b node) bool { return shapeOf(a.Work) == shapeOf(b.Work) && slices.Equal(a.after, b.after) }
	if r.nodes == nil || !slices.EqualFunc(r.nodes, nodes, alike) {
		return false
	}
	for n, now := range nodes {
		if !isSame(r.nodes[n].Work, now.Work) && r.executable.Set(n, now.Work) != nil {
			return false // if the work is at fault, a new graph says so
		}
	}
	r.nodes = nodes
	return true
}

// shape is what the runtimes cannot change in a node, or change without telling that they have not.
type shape struct {
	kernel      device.Kernel
	via         device.Via
	cooperative bool
	cluster     device.Dim3

	copyRank, fillRank int
	memory             [2]device.Memory
	images             [2]device.ImageArray
}

func shapeOf(work Work) shape {
	switch {
	case work.Launch != nil:
		return shape{kernel: work.Launch.Kernel, via: work.Launch.Via, cooperative: work.Launch.Cooperative, cluster: work.Launch.Cluster}
	case work.Copy != nil:
		to, from := work.Copy.To, work.Copy.From
		return shape{copyRank: work.Copy.Rank, memory: [2]device.Memory{to.Memory, from.Memory}, images: [2]device.ImageArray{to.Image, from.Image}}
	case work.Fill != nil:
		return shape{fillRank: work.Fill.Rank, memory: [2]device.Memory{work.Fill.To.Memory}}
	}
	return shape{}
}

// isSame compares work of one shape.
func isSame(a, b Work) bool {
	switch {
	case a.Launch != nil:
		x, y := a.Launch, b.Launch
		return x.Grid == y.Grid && x.Block == y.Block && x.Shared == y.Shared && bytes.Equal(x.Args, y.Args)
	case a.Copy != nil:
		return *a.Copy == *b.Copy
	case a.Fill != nil:
		return *a.Fill == *b.Fill
	}
	return a.Host == b.Host
}

func (r *graph) Launch(on device.Queue) error {
	if r.executable == nil {
		return r.failure
	}
	r.gpu.hostWrites = true
	return r.gpu.explainRequest(r.executable.Launch(on.(*queue).stream), "the graph", "launch a graph")
}

func (r *graph) retireExecutable() {
	if r.executable != nil {
		r.retired = append(r.retired, r.executable.Destroy)
	}
	if r.source != nil {
		r.retired = append(r.retired, r.source.Destroy)
	}
	r.source, r.executable, r.nodes, r.outline = nil, nil, nil, nil
}

func (r *graph) retireKeys() {
	if keys := r.keys; keys != nil {
		r.retired = append(r.retired, func() error {
			for _, key := range keys {
				key.Release()
			}
			return nil
		})
	}
	r.keys = nil
}

func (r *graph) release() (first error) {
	for _, release := range r.retired {
		first = cmp.Or(first, release())
	}
	r.retired = nil
	return first
}

func (r *graph) Close() error {
	r.retireExecutable()
	r.retireKeys()
	return r.gpu.explain(r.release(), "release a graph")
}
