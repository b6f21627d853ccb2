package nvml

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/gpujob/gpujob/internal/driver/abitest"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/telemetry/telemetrytest"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestAgreesWithHeader(t *testing.T) {
	stub, err := dynlib.Open(telemetrytest.NVMLFile(t, "lib/stubs", "libnvidia-ml.so"))
	testenv.Must(t, err)
	b := abitest.Read(t)
	functions := b.Calls(func(string) bool { return true })
	if len(functions) < 15 {
		t.Errorf("found only these calls: %v", functions)
	}
	for _, function := range functions {
		if stub.Symbol(function) == 0 {
			t.Errorf("the library has no %s", function)
		}
	}
	for goType, prefix := range map[string]string{"Status": "NVML_ERROR_", "Clock": "NVML_", "ErrorType": "NVML_MEMORY_ERROR_TYPE_"} {
		b.Constants(goType, func(name string) string { return prefix + abitest.Snake(name) })
	}
	b.Constants("Reasons", func(name string) string { return "nvmlClocksThrottleReason" + name })
	b.Assert("NVML_TEMPERATURE_GPU == %d && nvmlTemperature_v1 == %d", temperatureGpu, temperatureVersion)
	b.Assert("NVML_FI_DEV_MEMORY_TEMP == %d && NVML_VALUE_TYPE_UNSIGNED_INT == %d", fieldMemoryTemp, valueUnsignedInt)
	b.Assert("NVML_VOLATILE_ECC == %d", volatileEcc)
	b.Struct(reflect.TypeFor[temperature](), "nvmlTemperature_t")
	b.Struct(reflect.TypeFor[fieldValue](), "nvmlFieldValue_t")
	b.Struct(reflect.TypeFor[utilisation](), "nvmlUtilization_t")
	testenv.Must(t, b.Compile("#include <nvml.h>", "-isystem", filepath.Dir(telemetrytest.NVMLFile(t, "include", "nvml.h"))))
}
