package cuda

import (
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/hostfunc"
	"github.com/gpujob/gpujob/internal/driver/launchargs"
)

// Node is a node of a graph.
type Node uintptr

// KernelNode is a launch in a graph.
type KernelNode struct {
	Function Function
	Config   Config
	Args     []byte
	Offsets  []int
	Packed   bool // the arguments go as one buffer
}

// kernelNodeParams is the first version of CUDA_KERNEL_NODE_PARAMS.
type kernelNodeParams struct {
	function                        uintptr `c:"func"`
	gridDimX, gridDimY, gridDimZ    uint32
	blockDimX, blockDimY, blockDimZ uint32
	sharedMemBytes                  uint32
	kernelParams, extra             uintptr
}

func (k KernelNode) params(frame *launchargs.Frame) *kernelNodeParams {
	c := k.Config
	params := &kernelNodeParams{k.Function.handle, c.Grid.X, c.Grid.Y, c.Grid.Z, c.Block.X, c.Block.Y, c.Block.Z, c.SharedBytes, 0, 0}
	if k.Packed {
		params.extra = frame.Extra(launchParamEnd)
	} else {
		params.kernelParams = frame.Params(k.Offsets)
	}
	return params
}

// AddKernel adds a launch, which waits for the nodes in after.
func (g Graph) AddKernel(after []Node, kernel KernelNode) (node Node, err error) {
	frame := launchargs.New(kernel.Args)
	defer frame.Release()
	err = g.context.call("cuGraphAddKernelNode", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(len(after)), uintptr(unsafe.Pointer(kernel.params(frame))))
	for _, attribute := range kernel.Config.attributes() {
		if err == nil {
			err = g.context.call("cuGraphKernelNodeSetAttribute", uintptr(node), uintptr(attribute.id), uintptr(unsafe.Pointer(&attribute.value)))
		}
	}
	return node, err
}

// SetKernel changes a launch, but not its Cluster or Cooperative.
func (e GraphExec) SetKernel(node Node, kernel KernelNode) error {
	frame := launchargs.New(kernel.Args)
	defer frame.Release()
	return e.context.call("cuGraphExecKernelNodeSetParams", e.handle, uintptr(node), uintptr(unsafe.Pointer(kernel.params(frame))))
}

// AddCopy adds a copy.
func (g Graph) AddCopy(after []Node, c Copy) (node Node, err error) {
	err = g.context.call("cuGraphAddMemcpyNode", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(len(after)), uintptr(unsafe.Pointer(c.params())), g.context.handle)
	return node, err
}

// SetCopy changes a copy.
func (e GraphExec) SetCopy(node Node, c Copy) error {
	return e.context.call("cuGraphExecMemcpyNodeSetParams", e.handle, uintptr(node), uintptr(unsafe.Pointer(c.params())), e.context.handle)
}

// AddMemset adds a memset.
func (g Graph) AddMemset(after []Node, m Memset) (node Node, err error) {
	err = g.context.call("cuGraphAddMemsetNode", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(len(after)), uintptr(unsafe.Pointer(&m)), g.context.handle)
	return node, err
}

// SetMemset changes a memset.
func (e GraphExec) SetMemset(node Node, m Memset) error {
	return e.context.call("cuGraphExecMemsetNodeSetParams", e.handle, uintptr(node), uintptr(unsafe.Pointer(&m)), e.context.handle)
}

// hostNodeParams is CUDA_HOST_NODE_PARAMS.
type hostNodeParams struct{ fn, userData uintptr }

// AddHostFunc adds a function of the host's.
func (g Graph) AddHostFunc(after []Node, function hostfunc.Key) (node Node, err error) {
	params := &hostNodeParams{hostfunc.Entry(), uintptr(function)}
	err = g.context.call("cuGraphAddHostNode", uintptr(unsafe.Pointer(&node)), g.handle,
		uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(len(after)), uintptr(unsafe.Pointer(params)))
	return node, err
}

// SetHostFunc changes a function of the host's.
func (e GraphExec) SetHostFunc(node Node, function hostfunc.Key) error {
	params := &hostNodeParams{hostfunc.Entry(), uintptr(function)}
	return e.context.call("cuGraphExecHostNodeSetParams", e.handle, uintptr(node), uintptr(unsafe.Pointer(params)))
}
