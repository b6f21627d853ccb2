package amd

import (
	"cmp"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
)

type graph struct {
	hip.Graph
	nodes []hip.GraphNode
}

func newGraph(made hip.Graph, err error) (gpu.Graph, error) {
	if err != nil {
		return nil, err
	}
	return &graph{Graph: made}, nil
}

func (d *driver) NewGraph() (gpu.Graph, error)  { return newGraph(d.runtime.NewGraph()) }
func (s stream) BeginCapture() error            { return s.Stream.BeginCapture(hip.CaptureRelaxed) }
func (s stream) EndCapture() (gpu.Graph, error) { return newGraph(s.Stream.EndCapture()) }

func isRow(c *device.Copy) bool { return c != nil && c.Rank == 1 && !hasArray(c) }

func (g *graph) Add(work gpu.Work, after []int) error {
	node, err := g.add(work, gpu.Select(g.nodes, after))
	g.nodes = append(g.nodes, node)
	return err
}

func (g *graph) add(work gpu.Work, after []hip.GraphNode) (hip.GraphNode, error) {
	switch {
	case work.Launch != nil:
		launch, err := kernelOf(work.Launch).node(work.Launch)
		if err != nil {
			return hip.GraphNode{}, err
		}
		return g.AddKernel(after, launch)
	case isRow(work.Copy):
		return g.AddCopy1D(after, rowOf(work.Copy))
	case work.Copy != nil:
		return g.AddCopy3D(after, boxOf(work.Copy))
	case work.Fill != nil:
		return g.AddMemset(after, fillOf(work.Fill))
	}
	return g.AddHostFunc(after, hip.HostFunc(work.Host))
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
	hip.GraphExec
	nodes []hip.GraphNode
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
	case isRow(work.Copy):
		return e.SetCopy1D(e.nodes[n], rowOf(work.Copy))
	case work.Copy != nil:
		return e.SetCopy3D(e.nodes[n], boxOf(work.Copy))
	case work.Fill != nil:
		return e.SetMemset(e.nodes[n], fillOf(work.Fill))
	}
	return e.SetHostFunc(e.nodes[n], hip.HostFunc(work.Host))
}

func (e executable) Update(from gpu.Graph) error { return e.GraphExec.Update(from.(*graph).Graph) }
func (e executable) Launch(on gpu.Stream) error  { return e.GraphExec.Launch(on.(stream).Stream) }
