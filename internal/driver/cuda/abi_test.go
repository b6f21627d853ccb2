package cuda

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/driver/abitest"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/driver/launchargs"
	"github.com/gpujob/gpujob/internal/testenv"
)

// includes gives three names their first versions, which every driver has, and which CUDA 12's headers hide.
const includes = `
#include <cuda.h>
#include <cudaTypedefs.h>
#define cuGraphAddKernelNode PFN_cuGraphAddKernelNode_v10000{}
#define cuGraphExecKernelNodeSetParams PFN_cuGraphExecKernelNodeSetParams_v10010{}
#define cuGraphExecUpdate PFN_cuGraphExecUpdate_v10020{}`

// toolkitFile finds a file of the toolkit that nvcc belongs to.
func toolkitFile(t *testing.T, folder, name string) string {
	nvcc, err := dynlib.CUDA.Program("nvcc", "", "install the CUDA toolkit")
	testenv.Need(t, err)
	for _, parent := range []string{".", "targets/*"} {
		if found, _ := filepath.Glob(filepath.Join(filepath.Dir(nvcc), "..", parent, folder, name)); len(found) > 0 {
			return found[0]
		}
	}
	testenv.Need(t, errors.New(name))
	return ""
}

func TestAgreesWithHeaders(t *testing.T) {
	_, err := exec.LookPath("c++")
	testenv.Need(t, err)
	include := filepath.Dir(toolkitFile(t, "include", "cuda.h"))
	stub, err := Open(toolkitFile(t, "lib*/stubs", "libcuda.so"))
	if err != nil {
		t.Fatal(err)
	}
	b := abitest.Read(t)
	functions := b.Calls(func(string) bool { return true })
	if len(functions) < 30 {
		t.Errorf("found only these calls: %v", functions)
	}
	for _, function := range functions {
		if !stub.functions.Has(function) {
			t.Errorf("the driver has no %s", function)
		}
	}
	header, err := os.ReadFile(filepath.Join(include, "cuda.h"))
	testenv.Must(t, err)
	isOlder := regexp.MustCompile(`#define CUDA_VERSION 1[12]\d{3}\b`).Match(header) // and so lacks the newest statuses
	for status, name := range statusNames {
		if name != "" && (!isOlder || bytes.Contains(header, []byte(name))) {
			b.Assert("%s == %d", name, status)
		}
	}
	b.Constants("DeviceAttribute", func(name string) string { return "CU_DEVICE_ATTRIBUTE_" + abitest.Snake(name) })
	b.Constants("eventFlags", func(name string) string { return "CU_" + abitest.Snake(name) })
	b.Constants("FuncAttribute", func(name string) string {
		return "CU_FUNC_ATTRIBUTE_" + abitest.Snake(strings.TrimPrefix(name, "Func"))
	})
	b.Assert("CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT == %d", launchargs.BufferPointer)
	b.Assert("CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT == %d", launchargs.BufferSize)
	b.Assert("CU_LAUNCH_PARAM_END_AS_INT == %d", launchParamEnd)
	b.Assert("CU_STREAM_NON_BLOCKING == %d && CU_STREAM_CAPTURE_MODE_RELAXED == %d", streamNonBlocking, captureModeRelaxed)
	for goType, prefixes := range map[string][2]string{
		"Attachment": {"Attach", "CU_MEM_ATTACH_"}, "memValue": {"mem", "CU_MEM_"},
		"memoryType": {"memory", "CU_MEMORYTYPE_"}, "ArrayFormat": {"Format", "CU_AD_FORMAT_"}, "ArrayFlags": {"Array", "CUDA_ARRAY3D_"},
		"resourceType": {"resource", "CU_RESOURCE_TYPE_"}, "AddressMode": {"Address", "CU_TR_ADDRESS_MODE_"},
		"FilterMode": {"Filter", "CU_TR_FILTER_MODE_"}, "TextureFlags": {"Texture", "CU_TRSF_"}, "attributeID": {"attribute", "CU_LAUNCH_ATTRIBUTE_"},
	} {
		b.Constants(goType, func(name string) string { return prefixes[1] + abitest.Snake(strings.TrimPrefix(name, prefixes[0])) })
	}
	for goType, cType := range map[reflect.Type]string{
		reflect.TypeFor[memcpy2D](): "CUDA_MEMCPY2D", reflect.TypeFor[memcpy3D](): "CUDA_MEMCPY3D", reflect.TypeFor[Memset](): "CUDA_MEMSET_NODE_PARAMS",
		reflect.TypeFor[kernelNodeParams](): "CUDA_KERNEL_NODE_PARAMS_v1", reflect.TypeFor[hostNodeParams](): "CUDA_HOST_NODE_PARAMS",
		reflect.TypeFor[ArrayLayout](): "CUDA_ARRAY3D_DESCRIPTOR", reflect.TypeFor[Resource](): "CUDA_RESOURCE_DESC",
		reflect.TypeFor[Sampling](): "CUDA_TEXTURE_DESC", reflect.TypeFor[launchConfig](): "CUlaunchConfig", reflect.TypeFor[launchAttribute](): "CUlaunchAttribute",
		reflect.TypeFor[memLocation](): "CUmemLocation", reflect.TypeFor[memAccessDesc](): "CUmemAccessDesc", reflect.TypeFor[memAllocationProp](): "CUmemAllocationProp",
	} {
		b.Struct(goType, cType)
	}
	for _, alias := range [][2]string{{"array.hArray", "devPtr"}, {"linear.devPtr", "devPtr"}, {"linear.format", "format"}, {"linear.sizeInBytes", "width"}} {
		b.Assert("offsetof(CUDA_RESOURCE_DESC, res.%s) == offsetof(CUDA_RESOURCE_DESC, res.pitch2D.%s)", alias[0], alias[1])
	}
	b.Constants("TensorType", func(name string) string {
		return "CU_TENSOR_MAP_DATA_TYPE_" + strings.ToUpper(strings.TrimPrefix(name, "Tensor"))
	})
	b.Constants("Swizzle", func(name string) string { return "CU_TENSOR_MAP_SWIZZLE_" + strings.TrimPrefix(name, "Swizzle") })
	b.Assert("sizeof(CUtensorMap) == %d && %d %% alignof(CUtensorMap) == 0", tensorMapSize, tensorMapAlignment)
	b.Assert("CU_JIT_ERROR_LOG_BUFFER == %d", jitErrorLogBuffer)
	b.Assert("CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES == %d", jitErrorLogBufferSizeBytes)
	if err := b.Compile(includes, "-isystem", include); err != nil {
		t.Fatal(err)
	}
}
