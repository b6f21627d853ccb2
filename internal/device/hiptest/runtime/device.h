// Devices, contexts and errors.
#pragma once

#include "memory.h"
#include "wear.h"

inline int physical(int device) {
  require(device >= 0 && size_t(device) < state().devices.size(), hipErrorInvalidDevice);
  return state().devices[device];
}

// The last of the three devices has no peer access, to or from it.
inline bool arePeers(int device, int peer) { return physical(device) + physical(peer) == 1; }

inline hipCtx_t contextOf(int device) {
  physical(device);
  return reinterpret_cast<hipCtx_t>((uintptr_t{1} << 41) + device);
}

inline int deviceOf(hipCtx_t context) {
  uintptr_t device = reinterpret_cast<uintptr_t>(context) - (uintptr_t{1} << 41);
  require(device < state().devices.size(), hipErrorInvalidContext);
  return int(device);
}

extern "C" {

hipError_t hipInit(unsigned flags) {
  return api(__func__, [&] { require(flags == 0); });
}

hipError_t hipRuntimeGetVersion(int* version) {
  return api(__func__, [&] { *version = HIP_VERSION; });
}

hipError_t hipGetLastError() {
  hipError_t error = lastError;
  lastError = hipSuccess;
  return error;
}

const char* hipGetErrorName(hipError_t error) {
  static thread_local char name[32];
  snprintf(name, sizeof name, "hipError%d", error);
  return name;
}

const char* hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }

hipError_t hipGetDeviceCount(int* count) {
  return api(__func__, [&] { *count = int(state().devices.size()); });
}

hipError_t hipGetDevice(int* device) {
  return api(__func__, [&] { *device = currentDevice; });
}

hipError_t hipSetDevice(int device) {
  return api(__func__, [&] { currentDevice = deviceOf(contextOf(device)); });
}

hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer) {
  return api(__func__, [&] { *can = arePeers(device, peer); });
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0);
    require(arePeers(currentDevice, peer), hipErrorInvalidDevice);
    require(peerAccess.insert({currentDevice, peer}).second, hipErrorPeerAccessAlreadyEnabled);
  });
}

hipError_t hipDeviceSynchronize() {
  return api(__func__, [&] {
    require(!state().captures, hipErrorStreamCaptureUnsupported);
    state().busy = false;
  });
}

// From ROCm 6 the header renames this to hipGetDevicePropertiesR0600.
hipError_t hipGetDeviceProperties(hipDeviceProp_t* p, int device) {
  return api(__func__, [&] {
    memset(p, 0x55, sizeof *p);
    snprintf(p->name, sizeof p->name, "Strict GPU %d", physical(device));
    strcpy(p->gcnArchName, "gfx90a:sramecc+:xnack-");
    p->totalGlobalMem = totalMemory;
    p->totalConstMem = 1 << 20;
    p->sharedMemPerBlock = sharedMemory;
    p->l2CacheSize = 8 << 20;
    p->multiProcessorCount = computeUnits;
    p->warpSize = 64;
    p->regsPerBlock = 65536;
    p->maxThreadsPerBlock = maxThreads;
    p->maxThreadsPerMultiProcessor = 2048;
    for (int axis = 0; axis < 3; axis++) {
      p->maxThreadsDim[axis] = maxThreads;
      p->maxGridSize[axis] = axis ? 65536 : 0x7fffffff;
    }
    p->clockRate = 1700000;
    p->memoryClockRate = 1600000;
    p->memoryBusWidth = 4096;
    p->integrated = 0;
    p->managedMemory = 1;
    wear(p, physical(device));
  });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return api(__func__, [&] {
    physical(device);
    switch (attribute) {
      case hipDeviceAttributeConcurrentKernels:
      case hipDeviceAttributeCooperativeLaunch:
      case hipDeviceAttributeMemoryPoolsSupported:
      case hipDeviceAttributeImageSupport: *value = 1; break;
      case hipDeviceAttributeTextureAlignment:
      case hipDeviceAttributeTexturePitchAlignment: *value = pitchAlignment; break;
      default: require(false);
    }
  });
}

hipError_t hipDeviceGetPCIBusId(char* text, int length, int device) {
  return api(__func__, [&] { require(snprintf(text, length, "0000:c%d:00.0", physical(device)) < length); });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return api(__func__, [&] { memset(uuid->bytes, 'a' + physical(device), sizeof uuid->bytes); });
}

hipError_t hipCtxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device) {
  return api(__func__, [&] {
    require(flags == 0);
    *context = contextOf(device);
    state().live++;
  });
}

hipError_t hipCtxDestroy(hipCtx_t context) {
  return api(__func__, [&] {
    deviceOf(context);
    state().live--;
  });
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t device) {
  return api(__func__, [&] {
    *context = contextOf(device);
    state().live++;
  });
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
  return api(__func__, [&] {
    physical(device);
    state().live--;
  });
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
  return api(__func__, [&] { currentDevice = deviceOf(context); });
}

hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  return api(__func__, [&] { *context = contextOf(currentDevice); });
}
}
