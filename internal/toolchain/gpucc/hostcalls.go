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

// hostMacros returns macros that give a vendor's host calls the other's names.
func hostMacros(kind device.Kind) string {
	var text strings.Builder
	for name := range strings.FieldsSeq(hostNames) {
		hip, cuda, differ := strings.Cut(name, "=")
		if !differ {
			cuda = hip
		}
		if kind == device.CUDA {
			text.WriteString("#define hip" + hip + " cuda" + cuda + "\n")
		} else {
			text.WriteString("#define cuda" + cuda + " hip" + hip + "\n")
		}
	}
	return text.String()
}
