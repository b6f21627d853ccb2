package hip

import (
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/driver/abitest"
	"github.com/gpujob/gpujob/internal/driver/launchargs"
)

// header names both layouts, where the headers have them, and hides C++'s overloads of the C functions.
const header = `
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include "undeclared.h"
template <size_t N, class... T> void pArgs(T...);  // which ROCm 5.2's hip_ext.h declares only for hipcc
#include <hip/hip_ext.h>
#if HIP_VERSION_MAJOR >= 6
#undef hipGetDeviceProperties
#include <hip/hip_deprecated.h>
hipError_t hipGetDeviceProperties(hipDeviceProp_tR0000*, int);
using ROCm5 = hipDeviceProp_tR0000;
using ROCm6 = hipDeviceProp_tR0600;
#else
using ROCm5 = hipDeviceProp_t;
#endif
constexpr hipError_t (*plainGetSymbolAddress)(void**, const void*) = hipGetSymbolAddress;
#define hipGetSymbolAddress plainGetSymbolAddress
constexpr hipError_t (*plainMallocAsync)(void**, size_t, hipStream_t) = hipMallocAsync;
#define hipMallocAsync plainMallocAsync
constexpr hipError_t (*plainMallocPitch)(void**, size_t*, size_t, size_t) = hipMallocPitch;
#define hipMallocPitch plainMallocPitch
constexpr hipError_t (*plainLaunchCooperativeKernel)(const void*, dim3, dim3, void**, unsigned, hipStream_t) = hipLaunchCooperativeKernel;
#define hipLaunchCooperativeKernel plainLaunchCooperativeKernel
#define TEXT(x) #x
#define EXPANDED(x) TEXT(x)
constexpr bool sameAsMacro(int value, const char* text) {
  int number = 0;
  for (; *text; text++) if (*text >= '0' && *text <= '9') number = number * 16 + *text - '0';
  return number == value;
}
`

func TestAgreesWithHeaders(t *testing.T) {
	flags := hiptest.Flags(t)
	hasROCm6 := hiptest.Major(t) >= 6
	b := abitest.Read(t)
	functions := b.Calls(func(function string) bool { return hasROCm6 || function != "hipGetDevicePropertiesR0600" })
	if len(functions) < 50 {
		t.Errorf("found only these calls: %v", functions)
	}

	for status, name := range statusNames {
		if name != "" {
			b.Assert("%s == %d", name, status)
		}
	}
	b.Constants("Status", func(name string) string { return "hipError" + strings.TrimPrefix(name, "Err") })
	b.Constants("StreamFlags", func(name string) string { return "hip" + name })
	b.Constants("EventFlags", func(name string) string { return "hip" + name })
	b.Constants("FuncAttribute", func(name string) string {
		return "HIP_FUNC_ATTRIBUTE_" + abitest.Snake(strings.TrimPrefix(name, "Func"))
	})
	b.Assert("hipMemAttachGlobal == %d && hipDeviceMallocFinegrained == %d", memAttachGlobal, deviceMallocFinegrained)
	b.Assert("hipMemAttachHost == %d && hipHostMallocNonCoherent == %d", memAttachHost, hostMallocNonCoherent)
	b.Assert("hipMemAllocationTypePinned == %d && hipMemLocationTypeDevice == %d", memAllocationTypePinned, memLocationTypeDevice)
	b.Assert("hipMemAccessFlagsProtReadWrite == %d && hipMemAllocationGranularityMinimum == %d", memAccessFlagsProtReadWrite, memAllocationGranularityMinimum)
	for goType, prefixes := range map[string][2]string{
		"MemcpyKind": {"", "hip"}, "DeviceAttribute": {"Device", "hipDeviceAttribute"}, "CaptureMode": {"Capture", "hipStreamCaptureMode"},
		"ChannelKind": {"Channel", "hipChannelFormatKind"}, "ArrayFlags": {"", "hip"}, "AddressMode": {"Address", "hipAddressMode"},
		"resourceType": {"resource", "hipResourceType"},
	} {
		b.Constants(goType, func(name string) string { return prefixes[1] + strings.TrimPrefix(name, prefixes[0]) })
	}
	b.Assert("hipStreamAddCaptureDependencies == %d", addCaptureDependencies)
	b.Assert("hipFilterModeLinear == 1 && hipReadModeNormalizedFloat == 1")
	for goType, cType := range map[reflect.Type]string{
		reflect.TypeFor[Extent](): "hipExtent", reflect.TypeFor[pitchedPtr](): "hipPitchedPtr", reflect.TypeFor[memcpy3DParms](): "hipMemcpy3DParms",
		reflect.TypeFor[Fill](): "hipMemsetParams", reflect.TypeFor[kernelNodeParams](): "hipKernelNodeParams",
		reflect.TypeFor[hostNodeParams](): "hipHostNodeParams", reflect.TypeFor[channelFormatDesc](): "hipChannelFormatDesc",
		reflect.TypeFor[Resource](): "hipResourceDesc", reflect.TypeFor[textureDesc](): "hipTextureDesc",
		reflect.TypeFor[memLocation](): "hipMemLocation", reflect.TypeFor[memAccessDesc](): "hipMemAccessDesc",
	} {
		b.Struct(goType, cType)
	}
	for _, alias := range [][2]string{{"array.array", "devPtr"}, {"linear.devPtr", "devPtr"}, {"linear.desc", "desc"}, {"linear.sizeInBytes", "width"}} {
		b.Assert("offsetof(hipResourceDesc, res.%s) == offsetof(hipResourceDesc, res.pitch2D.%s)", alias[0], alias[1])
	}
	// These two take large structs by value, so their arguments are laid out by hand.
	b.Assert("std::is_same_v<decltype(hipMemset3DAsync), hipError_t(hipPitchedPtr, int, hipExtent, hipStream_t)>")
	b.Assert("std::is_same_v<decltype(hipMalloc3DArray), hipError_t(hipArray_t*, const hipChannelFormatDesc*, hipExtent, unsigned)>")
	// These macros are casts to pointers, which a constant expression cannot compare.
	for name, value := range map[string]int{"BUFFER_POINTER": launchargs.BufferPointer, "BUFFER_SIZE": launchargs.BufferSize, "END": launchParamEnd} {
		b.Assert("sameAsMacro(%d, EXPANDED(HIP_LAUNCH_PARAM_%s))", value, name)
	}

	b.Assert("sizeof(dim3) == %d && offsetof(dim3, y) == %d && offsetof(dim3, z) == %d",
		unsafe.Sizeof(Dim3{}), unsafe.Offsetof(Dim3{}.Y), unsafe.Offsetof(Dim3{}.Z))
	b.Assert("fatBinaryMagic == %d && sizeof(FatBinaryWrapper) == %d && offsetof(FatBinaryWrapper, bundle) == %d",
		fatBinaryMagic, unsafe.Sizeof(fatBinaryWrapper{}), unsafe.Offsetof(fatBinaryWrapper{}.bundle))
	assertLayout(b, "ROCm5", layoutROCm5)
	if hasROCm6 {
		assertLayout(b, "ROCm6", layoutROCm6)
		b.Struct(reflect.TypeFor[memAllocationProp](), "hipMemAllocationProp")
	} else {
		b.Struct(reflect.TypeFor[memAllocationPropROCm5](), "hipMemAllocationProp")
		t.Log("these headers lack ROCm 6's layout of the properties; HIPTEST_INCLUDE can name newer ones")
	}
	if err := b.Compile(header, flags...); err != nil {
		t.Fatal(err)
	}
}

func assertLayout(b *abitest.Binding, cType string, l layout) {
	cTypes := map[string]string{"textAt": "char[256]", "sizeAt": "size_t", "intAt": "int", "dim3At": "int[3]"}
	for field, offset := range reflect.ValueOf(l).Fields() {
		b.Assert("offsetof(%s, %s) == %d", cType, field.Name, offset.Int())
		b.Assert("std::is_same_v<decltype(%s::%s), %s>", cType, field.Name, cTypes[field.Type.Name()])
	}
}
