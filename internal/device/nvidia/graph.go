package nvidia

import (
	"cmp"

	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

type graph struct {
	cuda.Graph
	nodes []cuda.Node
}

func newGraph(made cuda.Graph, err error) (gpu.Graph, error) {
	if err != nil {
		return nil, err
	}
	return &graph{Graph: made}, nil
}

func (d *driver) NewGraph() (gpu.Graph, error)   { return newGraph(d.context.NewGraph()) }
func (s *stream) EndCapture() (gpu.Graph, error) { return newGraph(s.Stream.EndCapture()) }

func (g *graph) Add(work gpu.Work, after []int) error {
	node, err := g.add(work, gpu.Select(g.nodes, after))
	g.nodes = append(g.nodes, node)
	return err
}

func (g *graph) add(work gpu.Work, after []cuda.Node) (cuda.Node, error) {
	switch {
	case work.Launch != nil:
		launch, err := kernelOf(work.Launch).node(work.Launch)
		if err != nil {
			return 0, err
		}
		return g.AddKernel(after, launch)
	case work.Copy != nil:
		return g.AddCopy(after, copyOf(work.Copy))
	case work.Fill != nil:
		return g.AddMemset(after, memsetOf(work.Fill))
	}
	return g.AddHostFunc(after, work.Host)
}

func (g *graph) Clone() (gpu.Graph, error) {
	clone, err := g.Graph.Clone()
	if err != nil {
		return nil, err
	}
	nodes, err := gpu.ClonesOf(g.nodes, clone.CloneOf)
	if err != nil {
		return nil, cmp.Or(err, clone.Destroy())
	}
	return &graph{clone, nodes}, nil
}

type executable struct {
	cuda.GraphExec
	nodes []cuda.Node
}

func (g *graph) Instantiate() (gpu.Executable, error) {
	made, err := g.Graph.Instantiate()
	if err != nil {
		return nil, err
	}
	return executable{made, g.nodes}, nil
}

func (e executable) Set(n int, work gpu.Work) error {
	switch {
	case work.Launch != nil:
		launch, err := kernelOf(work.Launch).node(work.Launch)
		if err != nil {
			return err
		}
		return e.SetKernel(e.nodes[n], launch)
	case work.Copy != nil:
		return e.SetCopy(e.nodes[n], copyOf(work.Copy))
	case work.Fill != nil:
		return e.SetMemset(e.nodes[n], memsetOf(work.Fill))
	}
	return e.SetHostFunc(e.nodes[n], work.Host)
}

func (e executable) Update(from gpu.Graph) error { return e.GraphExec.Update(from.(*graph).Graph) }
func (e executable) Launch(on gpu.Stream) error  { return e.GraphExec.Launch(on.(*stream).Stream) }
