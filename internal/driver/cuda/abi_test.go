package cuda

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/abitest"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/driver/launchargs"
	"github.com/gpujob/gpujob/internal/testenv"
)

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
	b.Assert("CU_STREAM_NON_BLOCKING == %d && CU_MEM_ATTACH_GLOBAL == %d && CU_MEMORYTYPE_UNIFIED == %d",
		streamNonBlocking, memAttachGlobal, memoryTypeUnified)
	var c copy2D
	for field, offset := range map[string]uintptr{
		"srcMemoryType": unsafe.Offsetof(c.from.memoryType), "srcDevice": unsafe.Offsetof(c.from.device), "srcPitch": unsafe.Offsetof(c.from.pitch),
		"dstPitch": unsafe.Offsetof(c.to) + unsafe.Offsetof(c.to.pitch), "WidthInBytes": unsafe.Offsetof(c.width), "Height": unsafe.Offsetof(c.height),
	} {
		b.Assert("offsetof(CUDA_MEMCPY2D, %s) == %d", field, offset)
	}
	b.Assert("CU_JIT_ERROR_LOG_BUFFER == %d", jitErrorLogBuffer)
	b.Assert("CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES == %d", jitErrorLogBufferSizeBytes)
	if err := b.Compile("#include <cuda.h>", "-isystem", include); err != nil {
		t.Fatal(err)
	}
}
