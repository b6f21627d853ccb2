package gpucc

import (
	"strings"

	"github.com/gpujob/gpujob/internal/device"
)

// hostNames are what follows "hip" or "cuda" in the run-time libraries' names. Where they differ, HIP's comes first.
const hostNames = `
	Error_t Success Stream_t Event_t MemcpyKind MemcpyHostToHost MemcpyHostToDevice MemcpyDeviceToHost
	MemcpyDeviceToDevice MemcpyDefault
	Malloc MallocManaged MallocPitch MallocAsync Free FreeAsync HostRegister HostUnregister HostRegisterDefault
	HostGetDevicePointer MemGetInfo
	Memcpy MemcpyAsync Memcpy2D Memcpy2DAsync MemcpyPeer MemcpyToSymbol MemcpyToSymbolAsync MemcpyFromSymbol
	MemcpyFromSymbolAsync Memset MemsetAsync Memset2D GetSymbolAddress GetSymbolSize MemPrefetchAsync
	PitchedPtr Extent Malloc3D GetLastError PeekAtLastError GetErrorString GetErrorName ErrorInvalidValue ErrorInvalidConfiguration
	ErrorInvalidDevice ErrorInvalidDevicePointer ErrorInvalidDeviceFunction ErrorInvalidMemcpyDirection
	ErrorInvalidSymbol ErrorIllegalAddress ErrorLaunchFailure ErrorLaunchOutOfResources ErrorNoDevice ErrorNotReady
	ErrorNotSupported ErrorAssert ErrorUnknown
	GetDevice SetDevice GetDeviceCount GetDeviceProperties DeviceGetAttribute DeviceSynchronize DeviceReset
	DeviceSetCacheConfig DeviceGetLimit DeviceSetLimit LimitMallocHeapSize SetDeviceFlags DriverGetVersion
	RuntimeGetVersion
	StreamCreate StreamCreateWithFlags StreamCreateWithPriority StreamDestroy StreamSynchronize StreamQuery
	StreamWaitEvent StreamAddCallback StreamDefault StreamNonBlocking
	EventCreate EventCreateWithFlags EventDestroy EventRecord EventSynchronize EventQuery EventElapsedTime
	EventDefault EventBlockingSync EventDisableTiming
	LaunchKernel FuncAttributes FuncGetAttributes FuncSetAttribute FuncAttributeMaxDynamicSharedMemorySize
	FuncSetCacheConfig FuncCachePreferShared FuncCachePreferL1 OccupancyMaxActiveBlocksPerMultiprocessor
	OccupancyMaxPotentialBlockSize
	DeviceProp_t=DeviceProp HostFree=FreeHost HostMallocDefault=HostAllocDefault
	HostMallocPortable=HostAllocPortable HostMallocMapped=HostAllocMapped DeviceAttribute_t=DeviceAttr
	DeviceAttributeWarpSize=DevAttrWarpSize DeviceAttributeMultiprocessorCount=DevAttrMultiProcessorCount
	DeviceAttributeMaxThreadsPerBlock=DevAttrMaxThreadsPerBlock
	DeviceAttributeMaxSharedMemoryPerBlock=DevAttrMaxSharedMemoryPerBlock
	DeviceAttributeComputeCapabilityMajor=DevAttrComputeCapabilityMajor
	DeviceAttributeComputeCapabilityMinor=DevAttrComputeCapabilityMinor ErrorOutOfMemory=ErrorMemoryAllocation
	ErrorInvalidHandle=ErrorInvalidResourceHandle`

const boxNames = `
	Pos Memcpy3D Memcpy3DAsync Memcpy3DParms MemcpyPeerAsync Memset2DAsync Memset3D Memset3DAsync ErrorInvalidPitchValue
	MemPool_t MallocFromPoolAsync DeviceGetDefaultMemPool MemPoolTrimTo MemPoolSetAttribute MemPoolGetAttribute
	MemPoolAttrReleaseThreshold MemAttachGlobal MemAttachHost CpuDeviceId HostRegisterMapped HostRegisterPortable
	DeviceMapHost HostMallocWriteCombined=HostAllocWriteCombined DeviceAttributeManagedMemory=DevAttrManagedMemory
	DeviceAttributeMemoryPoolsSupported=DevAttrMemoryPoolsSupported`

const streamNames = `
	HostFn_t LaunchHostFunc StreamCallback_t StreamPerThread StreamGetFlags StreamGetPriority DeviceGetStreamPriorityRange
	LaunchCooperativeKernel ErrorCooperativeLaunchTooLarge OccupancyMaxActiveBlocksPerMultiprocessorWithFlags OccupancyDefault
	DeviceAttributeCooperativeLaunch=DevAttrCooperativeLaunch DeviceAttributeConcurrentKernels=DevAttrConcurrentKernels
	DeviceAttributeMaxThreadsPerMultiProcessor=DevAttrMaxThreadsPerMultiProcessor
	LaunchKernelEx LaunchKernelExC LaunchConfig_t LaunchAttribute LaunchAttributeCooperative`

const graphNames = `
	Graph_t GraphExec_t GraphNode_t GraphCreate GraphClone GraphDestroy GraphDestroyNode GraphInstantiate
	GraphInstantiateWithFlags GraphUpload GraphLaunch GraphExecDestroy GraphGetNodes GraphGetRootNodes GraphNodeFindInClone
	GraphAddDependencies GraphRemoveDependencies GraphGetEdges GraphNodeGetDependencies GraphNodeGetDependentNodes
	GraphNodeType GraphNodeGetType GraphNodeTypeKernel GraphNodeTypeMemcpy GraphNodeTypeMemset GraphNodeTypeHost
	GraphNodeTypeGraph GraphNodeTypeEmpty KernelNodeParams MemsetParams HostNodeParams
	GraphAddKernelNode GraphAddMemcpyNode GraphAddMemcpyNode1D GraphAddMemcpyNodeToSymbol GraphAddMemcpyNodeFromSymbol
	GraphAddMemsetNode GraphAddHostNode GraphAddEmptyNode GraphAddChildGraphNode GraphAddEventRecordNode GraphAddEventWaitNode
	GraphKernelNodeGetParams GraphKernelNodeSetParams GraphMemcpyNodeGetParams GraphMemcpyNodeSetParams
	GraphMemcpyNodeSetParams1D GraphMemsetNodeGetParams GraphMemsetNodeSetParams GraphHostNodeGetParams GraphHostNodeSetParams
	GraphExecKernelNodeSetParams GraphExecMemcpyNodeSetParams GraphExecMemcpyNodeSetParams1D GraphExecMemsetNodeSetParams
	GraphExecHostNodeSetParams GraphExecUpdate GraphExecUpdateResult GraphExecUpdateSuccess GraphExecUpdateError
	GraphExecUpdateErrorTopologyChanged ErrorGraphExecUpdateFailure
	StreamBeginCapture StreamEndCapture StreamIsCapturing StreamCaptureMode StreamCaptureModeGlobal
	StreamCaptureModeThreadLocal StreamCaptureModeRelaxed StreamCaptureStatus StreamCaptureStatusNone
	StreamCaptureStatusActive StreamCaptureStatusInvalidated ErrorStreamCaptureUnsupported ErrorStreamCaptureInvalidated
	ErrorStreamCaptureUnjoined`

const imageNames = `
	Array Array_t Array_const_t ArrayDefault ArrayLayered ArraySurfaceLoadStore MallocArray Malloc3DArray FreeArray
	Memcpy2DToArray Memcpy2DToArrayAsync Memcpy2DFromArray Memcpy2DFromArrayAsync Memcpy2DArrayToArray MemcpyToArray
	MemcpyFromArray ChannelFormatDesc CreateChannelDesc CreateChannelDescHalf GetChannelDesc ChannelFormatKind
	ChannelFormatKindSigned ChannelFormatKindUnsigned ChannelFormatKindFloat ChannelFormatKindNone
	ResourceDesc ResourceTypeArray ResourceTypeLinear ResourceTypePitch2D TextureDesc TextureAddressMode AddressModeWrap
	AddressModeClamp AddressModeMirror AddressModeBorder TextureFilterMode FilterModePoint FilterModeLinear TextureReadMode
	ReadModeElementType ReadModeNormalizedFloat TextureObject_t CreateTextureObject DestroyTextureObject SurfaceObject_t
	CreateSurfaceObject DestroySurfaceObject DeviceAttributeTextureAlignment=DevAttrTextureAlignment
	DeviceAttributeTexturePitchAlignment=DevAttrTexturePitchAlignment`

// madeNames follow "make_hip" or "make_cuda".
const madeNames = `Extent Pos PitchedPtr`

// hostMacros returns macros that give a vendor's host calls the other's names.
func hostMacros(kind device.Kind) string {
	var text strings.Builder
	define := func(prefix, names string) {
		for name := range strings.FieldsSeq(names) {
			hip, cuda, differ := strings.Cut(name, "=")
			if !differ {
				cuda = hip
			}
			if hip, cuda = prefix+"hip"+hip, prefix+"cuda"+cuda; kind == device.CUDA {
				text.WriteString("#define " + hip + " " + cuda + "\n")
			} else {
				text.WriteString("#define " + cuda + " " + hip + "\n")
			}
		}
	}
	define("", hostNames+boxNames+streamNames+graphNames+imageNames)
	define("make_", madeNames)
	return text.String()
}
