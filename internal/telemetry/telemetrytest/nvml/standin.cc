// A stand-in for libnvidia-ml. A test steers it through the file FOLDER/settings, whose lines are a name and a number.
#include <nvml.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct nvmlDevice_st {
  const char *pci, *uuid;
};

static nvmlDevice_st devices[] = {{"0000:1a:00.0", "GPU-first"}, {"0000:3b:00.0", "GPU-second"}};
static bool started;

static long long setting(const char* wanted, long long usual) {
  if (FILE* file = fopen(FOLDER "/settings", "r")) {
    char name[64];
    for (long long value; fscanf(file, "%63s %lli", name, &value) == 2;) {
      if (strcmp(name, wanted) == 0) usual = value;
    }
    fclose(file);
  }
  return usual;
}

// A negative setting is the status with which that figure is refused, and "status" refuses all.
template <class T>
static nvmlReturn_t give(T* to, const char* name, long long usual) {
  long long value = setting(name, usual), status = started ? setting("status", value < 0 ? -value : 0) : NVML_ERROR_UNINITIALIZED;
  if (status == NVML_SUCCESS) *to = value;
  return nvmlReturn_t(status);
}

template <class T>
static nvmlReturn_t giveTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, T* to) {
  if (sensor != NVML_TEMPERATURE_GPU) return NVML_ERROR_INVALID_ARGUMENT;
  return device == devices ? give(to, "other_temperature", 20) : give(to, "temperature", 55);
}

static nvmlReturn_t find(const char* nvmlDevice_st::*key, const char* wanted, nvmlDevice_t* found) {
  int unused;
  if (nvmlReturn_t status = give(&unused, "find", 0)) return status;
  for (nvmlDevice_st& device : devices) {
    if (strcasecmp(device.*key, wanted) == 0) return *found = &device, NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlInit_v2() { return started = true, nvmlReturn_t(setting("init", NVML_SUCCESS)); }
nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* pci, nvmlDevice_t* found) { return find(&nvmlDevice_st::pci, pci, found); }
nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* found) { return find(&nvmlDevice_st::uuid, uuid, found); }

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t d, nvmlTemperatureSensors_t sensor, unsigned* to) { return giveTemperature(d, sensor, to); }

nvmlReturn_t nvmlDeviceGetTemperatureV(nvmlDevice_t d, nvmlTemperature_t* to) {
  return to->version == nvmlTemperature_v1 ? giveTemperature(d, to->sensorType, &to->temperature) : NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t, int count, nvmlFieldValue_t* field) {
  if (count != 1 || field->fieldId != NVML_FI_DEV_MEMORY_TEMP) return NVML_ERROR_INVALID_ARGUMENT;
  field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
  field->nvmlReturn = give(&field->value.uiVal, "memory_temperature", 48);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t, nvmlClockType_t clock, unsigned* to) {
  return give(to, "clock", clock == NVML_CLOCK_SM ? 1700 : clock == NVML_CLOCK_MEM ? 1600 : -NVML_ERROR_INVALID_ARGUMENT);
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t, nvmlMemoryErrorType_t type, nvmlEccCounterType_t counter, unsigned long long* to) {
  if (counter != NVML_VOLATILE_ECC) return NVML_ERROR_INVALID_ARGUMENT;
  return type == NVML_MEMORY_ERROR_TYPE_CORRECTED ? give(to, "corrected", 7) : give(to, "uncorrected", 1);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t, unsigned* to) { return give(to, "power", 300000); }
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t, nvmlUtilization_t* to) { return to->memory = 3, give(&to->gpu, "busy", 100); }
nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t, unsigned long long* to) { return give(to, "reasons", 0); }
nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t, unsigned long long* to) { return give(to, "reasons", 0); }
nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t, unsigned* to) { return give(to, "width", 16); }
nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t, unsigned* to) { return give(to, "max_width", 16); }
nvmlReturn_t nvmlDeviceGetCurrPcieLinkGeneration(nvmlDevice_t, unsigned* to) { return give(to, "generation", 4); }
nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t, unsigned* to) { return give(to, "max_generation", 4); }
