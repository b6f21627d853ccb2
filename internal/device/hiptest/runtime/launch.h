// The ways to launch.
#pragma once

#include "kernels.h"
#include "module.h"

struct Configuration {
  dim3 grid, block;
  size_t shared;
  hipStream_t stream;
  std::vector<char> args;
};

inline thread_local std::vector<Configuration> configurations;

inline Configuration popConfiguration() {
  insist(!configurations.empty(), "this thread has no configured call");
  Configuration top = configurations.back();
  configurations.pop_back();
  return top;
}

inline size_t packedSize(const Kernel& kernel) {
  return kernel.params.empty() ? 0 : kernel.params.back().first + kernel.params.back().second;
}

inline std::vector<char> gather(const Kernel& kernel, void** params) {
  require(params || kernel.params.empty());
  std::vector<char> args(packedSize(kernel));
  for (auto [offset, size] : kernel.params) memcpy(args.data() + offset, *params++, size);
  return args;
}

inline std::vector<char> fromExtra(void** extra) {
  require(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[4] == HIP_LAUNCH_PARAM_END);
  auto buffer = static_cast<const char*>(extra[1]);
  return {buffer, buffer + *static_cast<size_t*>(extra[3])};
}

inline Work kernelWork(Kernel& kernel, const Configuration& c) {
  for (auto [blocks, threads] : {std::pair{c.grid.x, c.block.x}, {c.grid.y, c.block.y}, {c.grid.z, c.block.z}}) {
    require(blocks && threads, hipErrorInvalidConfiguration);
    insist(uint64_t(blocks) * threads <= UINT32_MAX, "grid x block passes 32 bits, which ROCm 5 cuts silently");
  }
  require(kernel.program->device == streams.deviceOf(c.stream), hipErrorInvalidDevice);
  uint64_t threads = uint64_t(c.block.x) * c.block.y * c.block.z;
  require(threads <= maxThreads && c.shared <= sharedMemory);
  require(threads <= kernel.metadata[".max_flat_workgroup_size"].number, hipErrorLaunchFailure);
  insist(c.shared + kernel.metadata[".group_segment_fixed_size"].number <= sharedMemory, "too much shared memory");
  require(c.args.empty() || !kernel.params.empty(), hipErrorLaunchOutOfResources);
  insist(c.args.size() >= packedSize(kernel), "the arguments are shorter than the kernel's parameters");
  require(twins.count(kernel.name), hipErrorNotSupported);
  return {"kernel", [c, function = handleOf(kernel)] {
            const Kernel& loaded = kernelOf(function);
            state().busy = true;
            try {
              twins.at(loaded.name)({loaded, c.grid, c.block, c.shared, c.args});
            } catch (hipError_t fault) {
              state().fault = fault;
            }
          }};
}

inline void launch(Kernel& kernel, const Configuration& c) { enqueue(c.stream, kernelWork(kernel, c)); }

inline std::vector<char> argumentsOf(const Kernel& kernel, void** params, void** extra) {
  require(!params || !extra);
  return extra ? fromExtra(extra) : gather(kernel, params);
}

inline void launchCooperative(Kernel& kernel, const Configuration& c) {
  Work work = kernelWork(kernel, c);
  uint64_t resident = computeUnits * blocksPerComputeUnit(c.block.x * c.block.y * c.block.z, c.shared);
  require(uint64_t(c.grid.x) * c.grid.y * c.grid.z <= resident, hipErrorCooperativeLaunchTooLarge);
  insist(HIP_VERSION_MAJOR >= 7 || !positionOf(c.stream).captured(), "a cooperative launch in a capture, which ROCm 6.3 runs at once");
  enqueue(c.stream, work);
}

extern "C" {

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                 unsigned blockY, unsigned blockZ, unsigned shared, hipStream_t stream, void** params, void** extra) {
  return api(__func__, [&] {
    Kernel& kernel = kernelOf(function);
    launch(kernel, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, stream, argumentsOf(kernel, params, extra)});
    if (extra) state().record("extra", false);
  });
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t function, unsigned threadsX, unsigned threadsY, unsigned threadsZ, unsigned blockX,
                                    unsigned blockY, unsigned blockZ, size_t shared, hipStream_t stream, void** params, void** extra,
                                    hipEvent_t start, hipEvent_t stop, unsigned flags) {
  return api(__func__, [&] {
    Kernel& kernel = kernelOf(function);
    require(blockX && blockY && blockZ, hipErrorInvalidConfiguration);
    require(threadsX % blockX == 0 && threadsY % blockY == 0 && threadsZ % blockZ == 0 && flags <= 1);
    if (start) record(start, stream);
    launch(kernel, {{threadsX / blockX, threadsY / blockY, threadsZ / blockZ}, {blockX, blockY, blockZ}, shared, stream, argumentsOf(kernel, params, extra)});
    if (stop) record(stop, stream);
  });
}

// ROCm 5.2 has only this name for it.
decltype(hipExtModuleLaunchKernel) _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
    __attribute__((alias("hipExtModuleLaunchKernel")));

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                            unsigned blockY, unsigned blockZ, unsigned shared, hipStream_t stream, void** params) {
  return api(__func__, [&] {
    Kernel& kernel = kernelOf(function);
    launchCooperative(kernel, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, stream, gather(kernel, params)});
  });
}

hipError_t hipLaunchCooperativeKernel(const void* key, dim3 grid, dim3 block, void** params, unsigned shared, hipStream_t stream) {
  return api(__func__, [&] {
    Kernel& kernel = registeredKernel(key);
    launchCooperative(kernel, {grid, block, shared, stream, gather(kernel, params)});
  });
}

hipError_t hipLaunchKernel(const void* key, dim3 grid, dim3 block, void** params, size_t shared, hipStream_t stream) {
  return api(__func__, [&] {
    Kernel& kernel = registeredKernel(key);
    launch(kernel, {grid, block, shared, stream, gather(kernel, params)});
  });
}

hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared, hipStream_t stream) {
  return api(__func__, [&] { configurations.push_back({grid, block, shared, stream, {}}); });
}

hipError_t hipSetupArgument(const void* value, size_t size, size_t offset) {
  return api(__func__, [&] {
    insist(!configurations.empty(), "hipSetupArgument came before hipConfigureCall on this thread");
    std::vector<char>& args = configurations.back().args;
    args.resize(std::max(args.size(), offset + size));
    memcpy(args.data() + offset, value, size);
  });
}

hipError_t hipLaunchByPtr(const void* key) {
  return api(__func__, [&] {
    Configuration configuration = popConfiguration();
    launch(registeredKernel(key), configuration);
  });
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared, hipStream_t stream) {
  return hipConfigureCall(grid, block, shared, stream);
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, hipStream_t* stream) {
  return api(__func__, [&] {
    Configuration top = popConfiguration();
    *grid = top.grid;
    *block = top.block;
    *shared = top.shared;
    *stream = top.stream;
  });
}
}
