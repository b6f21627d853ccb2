package hip_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/gpujob/gpujob/hip"
)

func TestGraphNodesChange(t *testing.T) {
	r := open(t)
	rows, pitch, err := r.MallocPitch(8, 2)
	if err != nil || pitch < 8 {
		t.Fatalf("the pitch is %d: %v", pitch, err)
	}
	out, stream, graph := must(r.Malloc(16)), must(r.NewStream(hip.StreamNonBlocking)), must(r.NewGraph())
	var said []string
	first, later := hip.NewHostFunc(func() { said = append(said, "first") }), hip.NewHostFunc(func() { said = append(said, "later") })
	defer first.Release()
	fill := hip.Fill{At: rows, Pitch: pitch, Rows: 2, Width: 8, ElementSize: 1, Value: 7}
	column := hip.Copy3D{
		To: hip.Place{Memory: hip.Pitched{Start: out, Pitch: 8, Rows: 2}}, From: hip.Place{Memory: hip.Pitched{Start: rows, Pitch: pitch, Rows: 2}},
		Extent: hip.Extent{Width: 4, Height: 2, Depth: 1},
	}
	filling := must(graph.AddMemset(nil, fill))
	copying := must(graph.AddCopy3D([]hip.GraphNode{filling}, column))
	calling := must(graph.AddHostFunc([]hip.GraphNode{copying}, first))
	ready := must(graph.Instantiate())
	launch := func() { check(errors.Join(ready.Launch(stream), stream.Synchronize())) }
	launch()

	fill.Value, column.To.Memory.Start = 9, out+4
	check(errors.Join(ready.SetMemset(filling, fill), ready.SetCopy3D(copying, column), ready.SetHostFunc(calling, later)))
	launch()
	later.Release()
	launch()
	if got := read(r, out, 4); !slices.Equal(got, []int32{0x07070707, 0x09090909, 0x07070707, 0x09090909}) || !slices.Equal(said, []string{"first", "later"}) {
		t.Errorf("got %v, and the functions %v", got, said)
	}

	empty := must(r.NewGraph())
	is(t, ready.Update(empty), hip.ErrGraphExecUpdateFailure)
	is(t, second(empty.AddKernel(nil, hip.KernelNode{Config: single})), hip.ErrInvalidHandle)
	fill.ElementSize, column.From.X = 3, -1
	is(t, second(empty.AddMemset(nil, fill)), hip.ErrInvalidValue)
	is(t, second(empty.AddCopy3D(nil, column)), hip.ErrInvalidValue)
	check(errors.Join(empty.Destroy(), ready.Destroy(), graph.Destroy(), stream.Destroy(), r.Free(rows), r.Free(out)))
}
