// Modules and registered code, which are separate copies with separate kinds of handle.
#pragma once

#include <memory>

#include "program.h"

// FatBinary is loaded when it is first used, from memory that its owner must have kept.
struct FatBinary {
  const FatBinaryWrapper* wrapper;
  std::unique_ptr<Program> loaded;
};

struct Registered {
  void** binary;
  std::string name;
};

inline auto& modules = *new Handles<hipModule_t, std::unique_ptr<Program>>;
inline auto& binaries = *new Handles<void**, FatBinary>;
inline auto& registered = *new std::map<const void*, Registered>;
inline auto& functions = *new std::map<hipFunction_t, Kernel*>;

template <class Map, class Matches>
void eraseIf(Map& map, Matches matches) {
  for (auto at = map.begin(); at != map.end();) at = matches(at->second) ? map.erase(at) : std::next(at);
}

inline void retire(const Program* program) {
  insist(!state().busy, "code was unloaded while a kernel may be running");
  eraseIf(functions, [&](Kernel* kernel) { return kernel->program == program; });
}

inline hipFunction_t handleOf(Kernel& kernel) {
  auto handle = reinterpret_cast<hipFunction_t>(&kernel);
  functions[handle] = &kernel;
  return handle;
}

inline Kernel& kernelOf(hipFunction_t function) {
  require(function, hipErrorInvalidHandle);
  insist(functions.count(function), "not a hipFunction_t, or one whose module is gone");
  return *functions[function];
}

inline Program& programOf(const Registered& symbol) try {
  FatBinary& binary = binaries[symbol.binary];
  if (!binary.loaded) binary.loaded = std::make_unique<Program>(binary.wrapper->bundle);
  return *binary.loaded;
} catch (hipError_t) {
  insist(false, "registered code cannot be loaded on this device");
  throw;
}

inline Kernel& registeredKernel(const void* key) {
  require(registered.count(key), hipErrorInvalidDeviceFunction);
  Program& program = programOf(registered[key]);
  insist(program.kernels.count(registered[key].name), "a registered kernel is not in its code");
  return program.kernels[registered[key].name];
}

inline int blocksPerComputeUnit(int threads, size_t shared) { return std::min<int>(2048 / threads, sharedMemory / std::max<size_t>(shared, 1)); }

inline void announce(const char* function, void** binary, const void* key, const char* name) {
  registration(function, [&] { insist(registered.insert({key, {binary, name}}).second, "a key was registered twice"); });
}

extern "C" {

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return api(__func__, [&] {
    require(image);
    *module = modules.add(std::make_unique<Program>(static_cast<const char*>(image)));
  });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return api(__func__, [&] {
    retire(modules[module].get());
    modules.remove(module);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return api(__func__, [&] {
    require(*name);
    require(modules[module]->kernels.count(name), hipErrorNotFound);
    *function = handleOf(modules[module]->kernels[name]);
  });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size, hipModule_t module, const char* name) {
  return api(__func__, [&] {
    require(*name);
    require(modules[module]->exported.count(name), hipErrorNotFound);
    *address = modules[module]->expose(name);
    *size = modules[module]->exported[name].st_size;
  });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  return api(__func__, [&] {
    auto figure = [&](const char* key) { return int(kernelOf(function).metadata[key].number); };
    switch (attribute) {
      case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = figure(".max_flat_workgroup_size"); break;
      case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = figure(".group_segment_fixed_size"); break;
      case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = figure(".private_segment_fixed_size"); break;
      case HIP_FUNC_ATTRIBUTE_NUM_REGS: *value = figure(".vgpr_count"); break;
      case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *value = sharedMemory - figure(".group_segment_fixed_size"); break;
      default: require(false);
    }
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* blocks, int* threads, hipFunction_t function, size_t shared, int limit) {
  return api(__func__, [&] {
    kernelOf(function);
    require(blocks && threads && limit >= 0);
    *threads = limit ? std::min(limit, 256) : 256;
    *blocks = computeUnits * blocksPerComputeUnit(*threads, shared);
  });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int threads, size_t shared) {
  return api(__func__, [&] {
    kernelOf(function);
    require(threads > 0);
    *blocks = blocksPerComputeUnit(threads, shared);
  });
}

void** __hipRegisterFatBinary(const void* data) {
  auto wrapper = static_cast<const FatBinaryWrapper*>(data);
  void** handle = nullptr;
  registration(__func__, [&] {
    if (wrapper->magic != fatBinaryMagic || wrapper->version != 1) return;
    insist(isBundle(wrapper->bundle), "only an offload bundle can be registered");
    handle = binaries.add({wrapper, nullptr});
  });
  return handle;
}

void __hipUnregisterFatBinary(void** binary) {
  registration(__func__, [&] {
    retire(binaries[binary].loaded.get());
    eraseIf(registered, [&](const Registered& symbol) { return symbol.binary == binary; });
    binaries.remove(binary);
  });
}

void __hipRegisterFunction(void** binary, const void* key, char*, const char* name, unsigned, void*, void*, dim3*, dim3*, int*) {
  announce(__func__, binary, key, name);
}

void __hipRegisterVar(void** binary, void* key, char* name, char*, int, size_t, int, int) { announce(__func__, binary, key, name); }

hipError_t hipGetSymbolAddress(void** address, const void* key) {
  return api(__func__, [&] {
    require(registered.count(key), hipErrorInvalidSymbol);
    Program& program = programOf(registered[key]);
    insist(program.exported.count(registered[key].name), "a registered variable is not in its code");
    *address = program.expose(registered[key].name);
  });
}

hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* key) {
  return api(__func__, [&] { *function = handleOf(registeredKernel(key)); });
}
}
