package hip

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/hostfunc"
	"github.com/gpujob/gpujob/internal/driver/launchargs"
)

// GraphNode is a node of a [Graph]. Each Add method makes one, which waits for the nodes in after.
type GraphNode struct{ handle uintptr }

// KernelNode is a launch in a graph.
type KernelNode struct {
	Function Function
	Kernel   Kernel // used if Function is the zero value
	Config   Config // its Stream is not read
	Args     Args
	Packed   bool // Args.Data goes as one buffer
}

// kernelNodeParams is hipKernelNodeParams.
type kernelNodeParams struct {
	blockDim       Dim3
	extra          uintptr
	function       uintptr `c:"func"`
	gridDim        Dim3
	kernelParams   uintptr
	sharedMemBytes uint32
}

func (k KernelNode) params(frame *launchargs.Frame) (*kernelNodeParams, error) {
	grid, block, err := k.Config.extents()
	if err := cmp.Or(err, k.Args.check()); err != nil {
		return nil, err
	}
	if cmp.Or(k.Function, k.Kernel.probe).module.live() == nil {
		return nil, fmt.Errorf("a node's kernel: %w", ErrInvalidHandle)
	}
	params := &kernelNodeParams{blockDim: block, function: cmp.Or(k.Function.handle, k.Kernel.key), gridDim: grid, sharedMemBytes: k.Config.SharedBytes}
	if k.Packed {
		params.extra = frame.Extra(launchParamEnd)
	} else {
		params.kernelParams = frame.Params(k.Args.Offsets)
	}
	return params, nil
}

// AddKernel adds a launch, and keeps nothing of its Args (hipGraphAddKernelNode).
func (g Graph) AddKernel(after []GraphNode, kernel KernelNode) (node GraphNode, err error) {
	frame := launchargs.New(kernel.Args.Data)
	defer frame.Release()
	params, err := kernel.params(frame)
	if err != nil {
		return node, err
	}
	err = g.runtime.call("hipGraphAddKernelNode", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(first(after))), uintptr(len(after)), uintptr(unsafe.Pointer(params)))
	return node, err
}

// SetKernel changes a launch (hipGraphExecKernelNodeSetParams).
func (e GraphExec) SetKernel(node GraphNode, kernel KernelNode) error {
	frame := launchargs.New(kernel.Args.Data)
	defer frame.Release()
	params, err := kernel.params(frame)
	if err != nil {
		return err
	}
	return e.runtime.call("hipGraphExecKernelNodeSetParams", e.handle, node.handle, uintptr(unsafe.Pointer(params)))
}

// AddCopy1D adds a copy of a run of bytes (hipGraphAddMemcpyNode1D).
func (g Graph) AddCopy1D(after []GraphNode, c Copy1D) (node GraphNode, err error) {
	if err := checkSize("hipGraphAddMemcpyNode1D", c.Bytes); err != nil {
		return node, err
	}
	err = g.runtime.call("hipGraphAddMemcpyNode1D", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(first(after))), uintptr(len(after)), uintptr(c.To), uintptr(c.From), uintptr(c.Bytes), uintptr(c.Kind))
	return node, err
}

// SetCopy1D changes what AddCopy1D added, but not its direction (hipGraphExecMemcpyNodeSetParams1D).
func (e GraphExec) SetCopy1D(node GraphNode, c Copy1D) error {
	if err := checkSize("hipGraphExecMemcpyNodeSetParams1D", c.Bytes); err != nil {
		return err
	}
	return e.runtime.call("hipGraphExecMemcpyNodeSetParams1D", e.handle, node.handle, uintptr(c.To), uintptr(c.From), uintptr(c.Bytes), uintptr(c.Kind))
}

// AddCopy3D adds a copy of a box (hipGraphAddMemcpyNode). ROCm 6.3 ignores the pitches if both sides are pageable.
func (g Graph) AddCopy3D(after []GraphNode, c Copy3D) (node GraphNode, err error) {
	params, err := c.params()
	if err != nil {
		return node, err
	}
	err = g.runtime.call("hipGraphAddMemcpyNode", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(first(after))), uintptr(len(after)), uintptr(unsafe.Pointer(params)))
	return node, err
}

// SetCopy3D changes what AddCopy3D added (hipGraphExecMemcpyNodeSetParams).
func (e GraphExec) SetCopy3D(node GraphNode, c Copy3D) error {
	params, err := c.params()
	if err != nil {
		return err
	}
	return e.runtime.call("hipGraphExecMemcpyNodeSetParams", e.handle, node.handle, uintptr(unsafe.Pointer(params)))
}

// AddMemset adds a fill of one row or more (hipGraphAddMemsetNode). ROCm 7.2 writes past the width of several rows
// unless their elements are bytes.
func (g Graph) AddMemset(after []GraphNode, f Fill) (node GraphNode, err error) {
	if err := f.check(); err != nil {
		return node, err
	}
	err = g.runtime.call("hipGraphAddMemsetNode", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(first(after))), uintptr(len(after)), uintptr(unsafe.Pointer(&f)))
	return node, err
}

// SetMemset changes a fill. One of several rows keeps its size (hipGraphExecMemsetNodeSetParams).
func (e GraphExec) SetMemset(node GraphNode, f Fill) error {
	if err := f.check(); err != nil {
		return err
	}
	return e.runtime.call("hipGraphExecMemsetNodeSetParams", e.handle, node.handle, uintptr(unsafe.Pointer(&f)))
}

// hostNodeParams is hipHostNodeParams.
type hostNodeParams struct {
	fn       uintptr
	userData HostFunc
}

// AddHostFunc adds a function of the host's (hipGraphAddHostNode).
func (g Graph) AddHostFunc(after []GraphNode, function HostFunc) (node GraphNode, err error) {
	params := &hostNodeParams{hostfunc.Entry(), function}
	err = g.runtime.call("hipGraphAddHostNode", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(first(after))), uintptr(len(after)), uintptr(unsafe.Pointer(params)))
	return node, err
}

// SetHostFunc changes a function of the host's (hipGraphExecHostNodeSetParams).
func (e GraphExec) SetHostFunc(node GraphNode, function HostFunc) error {
	params := &hostNodeParams{hostfunc.Entry(), function}
	return e.runtime.call("hipGraphExecHostNodeSetParams", e.handle, node.handle, uintptr(unsafe.Pointer(params)))
}

// first is NULL for an empty list, as the runtime wants.
func first(nodes []GraphNode) *GraphNode {
	if len(nodes) == 0 {
		return nil
	}
	return &nodes[0]
}
