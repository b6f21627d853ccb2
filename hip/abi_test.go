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
	b.Assert("hipMemAttachGlobal == %d && hipDeviceMallocFinegrained == %d && hipMemcpyDefault == %d",
		memAttachGlobal, deviceMallocFinegrained, memcpyDefault)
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
	} else {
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
