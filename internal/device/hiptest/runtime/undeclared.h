// The runtime's entry points that its public headers leave out, as the compiler's generated code calls them.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

extern "C" {
void** __hipRegisterFatBinary(const void* wrapper);
void __hipUnregisterFatBinary(void** binary);
void __hipRegisterFunction(void** binary, const void* key, char* deviceFunction, const char* name, unsigned threadLimit,
                           void* tid, void* bid, dim3* block, dim3* grid, int* warpSize);
void __hipRegisterVar(void** binary, void* key, char* name, char* deviceName, int external, size_t size, int constant,
                      int global);
hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* key);  // in the headers from ROCm 6.2
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                            unsigned blockY, unsigned blockZ, unsigned shared, hipStream_t stream, void** params);  // 5.5
hipError_t hipMemsetD2D16Async(hipDeviceptr_t at, size_t pitch, unsigned short value, size_t width, size_t rows, hipStream_t stream);  // 7
hipError_t hipMemsetD2D32Async(hipDeviceptr_t at, size_t pitch, unsigned value, size_t width, size_t rows, hipStream_t stream);        // 7
}

struct FatBinaryWrapper {
  unsigned magic, version;
  const char* bundle;
  void* unused;
};

constexpr unsigned fatBinaryMagic = 0x48495046;
