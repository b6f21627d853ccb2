// HIP's and CUDA's host calls, for a library. All work is done before its call returns, so streams and events have
// nothing to wait for.
#pragma once
#pragma GCC system_header

// Each row has HIP's name, CUDA's, the number and the text.
#define GPUJOB_ERRORS(row)                                                                         \
  row(Success, Success, 0, "no error")                                                             \
  row(ErrorInvalidValue, ErrorInvalidValue, 1, "invalid argument")                                 \
  row(ErrorOutOfMemory, ErrorMemoryAllocation, 2, "out of memory")                                 \
  row(ErrorNotInitialized, ErrorInitializationError, 3, "initialization error")                    \
  row(ErrorInvalidConfiguration, ErrorInvalidConfiguration, 9, "invalid configuration argument")   \
  row(ErrorInvalidSymbol, ErrorInvalidSymbol, 13, "invalid device symbol")                         \
  row(ErrorInvalidDevicePointer, ErrorInvalidDevicePointer, 17, "invalid device pointer")          \
  row(ErrorInvalidMemcpyDirection, ErrorInvalidMemcpyDirection, 21, "invalid copy direction")      \
  row(ErrorInvalidDeviceFunction, ErrorInvalidDeviceFunction, 98, "invalid device function")       \
  row(ErrorNoDevice, ErrorNoDevice, 100, "no device")                                              \
  row(ErrorInvalidDevice, ErrorInvalidDevice, 101, "invalid device ordinal")                       \
  row(ErrorInvalidHandle, ErrorInvalidResourceHandle, 400, "invalid resource handle")              \
  row(ErrorNotReady, ErrorNotReady, 600, "device not ready")                                       \
  row(ErrorIllegalAddress, ErrorIllegalAddress, 700, "an illegal memory access was encountered")   \
  row(ErrorLaunchOutOfResources, ErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
  row(ErrorAssert, ErrorAssert, 710, "device-side assert triggered")                               \
  row(ErrorLaunchFailure, ErrorLaunchFailure, 719, "unspecified launch failure")                   \
  row(ErrorNotSupported, ErrorNotSupported, 801, "operation not supported")                        \
  row(ErrorUnknown, ErrorUnknown, 999, "unknown error")

#define GPUJOB_ENUMERATORS(hip_name, cuda_name, number, text) hip##hip_name = number, cuda##cuda_name = number,
typedef enum hipError_t { GPUJOB_ERRORS(GPUJOB_ENUMERATORS) hipErrorMemoryAllocation = 2, hipErrorInvalidResourceHandle = 400 } cudaError_t, cudaError;

#define GPUJOB_TWO_SPELLINGS(name, value) hip##name = value, cuda##name = value
typedef enum hipMemcpyKind {
  GPUJOB_TWO_SPELLINGS(MemcpyHostToHost, 0), GPUJOB_TWO_SPELLINGS(MemcpyHostToDevice, 1), GPUJOB_TWO_SPELLINGS(MemcpyDeviceToHost, 2),
  GPUJOB_TWO_SPELLINGS(MemcpyDeviceToDevice, 3), GPUJOB_TWO_SPELLINGS(MemcpyDefault, 4),
} cudaMemcpyKind;
typedef enum hipFuncAttribute {
  GPUJOB_TWO_SPELLINGS(FuncAttributeMaxDynamicSharedMemorySize, 8), GPUJOB_TWO_SPELLINGS(FuncAttributePreferredSharedMemoryCarveout, 9),
} cudaFuncAttribute;
#define GPUJOB_ATTRIBUTE(name) hipDeviceAttribute##name, cudaDevAttr##name = hipDeviceAttribute##name
typedef enum hipDeviceAttribute_t {
  GPUJOB_ATTRIBUTE(MaxThreadsPerBlock), GPUJOB_ATTRIBUTE(MaxBlockDimX), GPUJOB_ATTRIBUTE(MaxBlockDimY), GPUJOB_ATTRIBUTE(MaxBlockDimZ),
  GPUJOB_ATTRIBUTE(MaxThreadsPerMultiProcessor), GPUJOB_ATTRIBUTE(MaxGridDimX), GPUJOB_ATTRIBUTE(MaxGridDimY), GPUJOB_ATTRIBUTE(MaxGridDimZ),
  GPUJOB_ATTRIBUTE(MaxSharedMemoryPerBlock), GPUJOB_ATTRIBUTE(WarpSize), GPUJOB_ATTRIBUTE(ClockRate),
  hipDeviceAttributeMultiprocessorCount, cudaDevAttrMultiProcessorCount = hipDeviceAttributeMultiprocessorCount,
} cudaDeviceAttr;

#define hipStreamDefault 0
#define cudaStreamDefault 0
#define hipStreamPerThread (reinterpret_cast<hipStream_t>(2))
#define cudaStreamPerThread hipStreamPerThread
enum : unsigned {
  GPUJOB_TWO_SPELLINGS(StreamNonBlocking, 1), GPUJOB_TWO_SPELLINGS(EventDefault, 0), GPUJOB_TWO_SPELLINGS(EventBlockingSync, 1), GPUJOB_TWO_SPELLINGS(EventDisableTiming, 2),
  GPUJOB_TWO_SPELLINGS(HostAllocDefault, 0), GPUJOB_TWO_SPELLINGS(HostAllocPortable, 1), GPUJOB_TWO_SPELLINGS(HostAllocMapped, 2), GPUJOB_TWO_SPELLINGS(HostRegisterDefault, 0),
  GPUJOB_TWO_SPELLINGS(MemAttachGlobal, 1), hipHostMallocDefault = 0, hipHostMallocPortable = 1, hipHostMallocMapped = 2,
};

typedef struct ihipStream_t {} *hipStream_t, *cudaStream_t;
typedef struct ihipEvent_t { long long recorded; } *hipEvent_t, *cudaEvent_t;
typedef void* hipDeviceptr_t;

typedef struct hipDeviceProp_t {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, totalConstMem;
  int warpSize, maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], multiProcessorCount, clockRate;
  int major, minor, regsPerBlock, l2CacheSize, memoryClockRate, memoryBusWidth, managedMemory, canMapHostMemory, concurrentKernels, cooperativeLaunch;
} cudaDeviceProp;

namespace gpujob {

inline thread_local hipError_t last_error;

// A kernel's fault fails every later call.
inline hipError_t status(hipError_t error = hipSuccess) {
  if (gpujob_faulted()) error = hipErrorLaunchFailure;
  if (error != hipSuccess) last_error = error;
  return error;
}

inline hipError_t valid(bool condition, hipError_t otherwise = hipErrorInvalidValue) { return status(condition ? hipSuccess : otherwise); }

template <class T, class Value>
hipError_t give(T* to, Value value) {
  if (to) *to = value;
  return valid(to);
}

// Device memory ends where its allocation does. Other memory is taken on trust, as a driver takes it.
inline bool fits(const void* address, size_t bytes) {
  const u64 start = reinterpret_cast<u64>(address);
  Region region;
  if (!gpujob_find_region(address, &region)) return address;
  return start >= region.start && start <= region.end && bytes <= region.end - start;
}

inline hipError_t allocate(void** to, size_t bytes) {
  if (!to) return status(hipErrorInvalidValue);
  *to = bytes ? gpujob_allocate(bytes) : nullptr;
  return valid(*to || !bytes, hipErrorOutOfMemory);
}

inline hipError_t launch(Entry entry, const void* args, dim3 grid, dim3 block, size_t shared) {
  const u64 threads = u64(block.x) * block.y * block.z;
  const bool in_range = block.x <= 1024 && block.y <= 1024 && block.z <= 1024 && threads - 1 < 1024 &&
                        grid.x - 1 < INT_MAX && grid.y - 1 < INT_MAX && grid.z - 1 < INT_MAX;
  if (!in_range) return status(hipErrorInvalidConfiguration);
  if (shared > sizeof gpujob_dynamic_shared) return status(hipErrorInvalidValue);
  const Launch request{entry, args, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared};
  const Outcome outcome = gpujob_launch(&request);
  return status(outcome == Outcome::too_much_shared ? hipErrorInvalidValue : outcome == Outcome::refused ? hipErrorNotSupported : hipSuccess);
}

// hostcc knows these by their name.
template <class Thread>
__attribute__((flatten)) void launch_entry(const void* thread) { run_row(*static_cast<const Thread*>(thread)); }

template <class Thread>
hipError_t launch(const Thread& thread, dim3 grid, dim3 block, size_t shared) { return launch(launch_entry<Thread>, &thread, grid, block, shared); }

template <class Tag, class... P>
auto pointer_to(Tag, void (*kernel)(P...)) { return kernel; }

// What `k<<<...>>>` becomes. Given k's type, it can also take arguments that have none of their own: NULL, 0, {1, 2}.
template <class Call, class Pointer>
struct Launcher {
  Call call;
  dim3 grid, block;
  size_t shared;

  template <class... A>
  auto operator()(A... args) const -> decltype(call(args...)) { run(args...); }

  template <class... A>
  void run(A&... args) const { launch([&] { call(args...); }, grid, block, shared); }
};

template <class Call, class... P>
struct Launcher<Call, void (*)(P...)> : Launcher<Call, void> {
  using Launcher<Call, void>::operator();
  void operator()(P... args) const { this->run(args...); }
};

template <class Probe> auto probe(const Probe& type_of, int) -> decltype(type_of(0));
template <class Probe> void probe(const Probe&, ...);

template <class Call, class Probe>
auto launcher(Call call, Probe type_of, dim3 grid, dim3 block, size_t shared = 0, hipStream_t = nullptr) {
  const Launcher<Call, void> untyped{call, grid, block, shared};
  return Launcher<Call, decltype(probe(type_of, 0))>{untyped};
}

template <class... P, int... n>
hipError_t launch_with(void (*kernel)(P...), dim3 grid, dim3 block, void** args, size_t shared, Indices<n...>) {
  return launch([=] { kernel(*static_cast<P*>(args[n])...); }, grid, block, shared);
}

inline hipDeviceProp_t properties() {
  const Facts facts = gpujob_facts();
  constexpr size_t shared = sizeof gpujob_dynamic_shared;
  return {"cpu", "cpu", facts.memory, shared, shared, shared, shared, warpSize, 1024, 1024, {1024, 1024, 1024},
          {INT_MAX, INT_MAX, INT_MAX}, int(facts.cores), 1000000};
}

inline int attribute(hipDeviceAttribute_t which) {
  const hipDeviceProp_t all = properties();
  if (which <= hipDeviceAttributeMaxThreadsPerMultiProcessor) return all.maxThreadsPerBlock;
  if (which <= hipDeviceAttributeMaxGridDimZ) return all.maxGridSize[0];
  if (which == hipDeviceAttributeMaxSharedMemoryPerBlock) return all.sharedMemPerBlock;
  return which == hipDeviceAttributeWarpSize ? warpSize : which == hipDeviceAttributeClockRate ? all.clockRate : all.multiProcessorCount;
}

inline hipError_t copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows) {
  if (!width || !rows) return status();
  if (width > to_pitch || width > from_pitch || !fits(to, (rows - 1) * to_pitch + width) || !fits(from, (rows - 1) * from_pitch + width))
    return status(hipErrorInvalidValue);
  for (size_t row = 0; row < rows; ++row) memmove(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, width);
  return status();
}

inline hipError_t copy(void* to, const void* from, size_t bytes) { return copy_rows(to, bytes, from, bytes, bytes, 1); }

inline hipError_t set(void* to, int byte, size_t bytes) {
  if (bytes && !fits(to, bytes)) return status(hipErrorInvalidValue);
  memset(to, byte, bytes);
  return status();
}

// Returns null if the bytes are not all in the symbol. HIP also lets its address stand for it.
template <class T>
char* in_symbol(const T& symbol, size_t bytes, size_t offset) {
  if constexpr (is_same<T, void*> || is_same<T, const void*>) return (char*)symbol + offset;
  else return offset <= sizeof symbol && bytes <= sizeof symbol - offset ? (char*)&symbol + offset : nullptr;
}

}  // namespace gpujob

#define GPUJOB_NAMED(name, template_head, parameters, ...) template_head inline hipError_t name parameters { using namespace gpujob; return __VA_ARGS__; }
#define GPUJOB_TEMPLATE(name, template_head, parameters, ...) \
  GPUJOB_NAMED(hip##name, template_head, parameters, __VA_ARGS__) GPUJOB_NAMED(cuda##name, template_head, parameters, __VA_ARGS__)
#define GPUJOB_CALL(name, parameters, ...) GPUJOB_TEMPLATE(name, , parameters, __VA_ARGS__)
#define GPUJOB_ALLOCATOR(name, ...) GPUJOB_TEMPLATE(name, template <class T>, (T** to, size_t bytes, ##__VA_ARGS__), allocate((void**)to, bytes))
#define GPUJOB_RELEASER(name, ...) GPUJOB_CALL(name, (void* memory, ##__VA_ARGS__), valid(!memory || gpujob_free(memory)))
#define GPUJOB_AND_ASYNC(name, template_head, parameters, ...)                             \
  GPUJOB_TEMPLATE(name, template_head, parameters, __VA_ARGS__)                            \
  GPUJOB_TEMPLATE(name##Async, template_head, (GPUJOB_LIST parameters, hipStream_t = nullptr), __VA_ARGS__)
#define GPUJOB_LIST(...) __VA_ARGS__

GPUJOB_ALLOCATOR(Malloc)
GPUJOB_ALLOCATOR(MallocAsync, hipStream_t)
GPUJOB_ALLOCATOR(MallocManaged, unsigned = 0)
GPUJOB_ALLOCATOR(MallocHost, unsigned = 0)
GPUJOB_ALLOCATOR(HostMalloc, unsigned = 0)
GPUJOB_ALLOCATOR(HostAlloc, unsigned = 0)
GPUJOB_TEMPLATE(MallocPitch, template <class T>, (T** to, size_t* pitch, size_t width, size_t rows), allocate((void**)to, (*pitch = (width + 255) / 256 * 256) * rows))
GPUJOB_RELEASER(Free)
GPUJOB_RELEASER(FreeAsync, hipStream_t)
GPUJOB_RELEASER(FreeHost)
GPUJOB_RELEASER(HostFree)
GPUJOB_CALL(HostRegister, (void* memory, size_t, unsigned), valid(memory))
GPUJOB_CALL(HostUnregister, (void* memory), valid(memory))
GPUJOB_TEMPLATE(HostGetDevicePointer, template <class T>, (T** to, void* memory, unsigned), give(to, static_cast<T*>(memory)))
GPUJOB_CALL(MemPrefetchAsync, (const void*, size_t, int, hipStream_t = nullptr), status())
GPUJOB_CALL(MemGetInfo, (size_t* available, size_t* total), give(available, *total = gpujob_facts().memory))

GPUJOB_AND_ASYNC(Memcpy, , (void* to, const void* from, size_t bytes, hipMemcpyKind = hipMemcpyDefault), copy(to, from, bytes))
GPUJOB_AND_ASYNC(MemcpyHtoD, , (void* to, const void* from, size_t bytes), copy(to, from, bytes))
GPUJOB_AND_ASYNC(MemcpyDtoH, , (void* to, const void* from, size_t bytes), copy(to, from, bytes))
GPUJOB_AND_ASYNC(MemcpyDtoD, , (void* to, const void* from, size_t bytes), copy(to, from, bytes))
GPUJOB_CALL(MemcpyWithStream, (void* to, const void* from, size_t bytes, hipMemcpyKind, hipStream_t), copy(to, from, bytes))
GPUJOB_AND_ASYNC(Memcpy2D, , (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows, hipMemcpyKind),
                 copy_rows(to, to_pitch, from, from_pitch, width, rows))
GPUJOB_AND_ASYNC(Memset, , (void* to, int byte, size_t bytes), set(to, byte, bytes))
GPUJOB_AND_ASYNC(MemcpyToSymbol, template <class T>, (const T& symbol, const void* from, size_t bytes, size_t offset = 0, hipMemcpyKind = hipMemcpyDefault),
                 copy(in_symbol(symbol, bytes, offset), from, bytes))
GPUJOB_AND_ASYNC(MemcpyFromSymbol, template <class T>, (void* to, const T& symbol, size_t bytes, size_t offset = 0, hipMemcpyKind = hipMemcpyDefault),
                 copy(to, in_symbol(symbol, bytes, offset), bytes))
GPUJOB_TEMPLATE(GetSymbolAddress, template <class T>, (void** to, const T& symbol), give(to, in_symbol(symbol, 0, 0)))
GPUJOB_TEMPLATE(GetSymbolSize, template <class T>, (size_t* to, const T& symbol), give(to, sizeof symbol))

#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__)
GPUJOB_TEMPLATE(LaunchKernel, template <class... P>, (void (*kernel)(P...), dim3 grid, dim3 block, void** args, size_t shared = 0, hipStream_t = nullptr),
                launch_with(kernel, grid, block, args, shared, typename CountTo<sizeof...(P)>::type()))
GPUJOB_TEMPLATE(FuncSetAttribute, template <class Kernel>, (Kernel, hipFuncAttribute, int value), valid(value <= int(sizeof gpujob_dynamic_shared)))
GPUJOB_TEMPLATE(OccupancyMaxActiveBlocksPerMultiprocessor, template <class Kernel>, (int* blocks, Kernel, int, size_t), give(blocks, 1))
GPUJOB_TEMPLATE(OccupancyMaxPotentialBlockSize, template <class Kernel>, (int* grid, int* block, Kernel, size_t = 0, int limit = 0),
                (*grid = gpujob_facts().cores, give(block, limit > 0 && limit < 1024 ? limit : 1024)))

GPUJOB_CALL(PeekAtLastError, (), status(last_error))
GPUJOB_CALL(GetLastError, (), [error = status(last_error)] { return last_error = hipSuccess, error; }())
#define GPUJOB_TEXT(hip_name, cuda_name, number, text) error == number ? text:
#define GPUJOB_HIP_NAME(hip_name, cuda_name, number, text) error == number ? "hip" #hip_name:
#define GPUJOB_CUDA_NAME(hip_name, cuda_name, number, text) error == number ? "cuda" #cuda_name:
inline const char* hipGetErrorString(hipError_t error) { return GPUJOB_ERRORS(GPUJOB_TEXT) "unknown error"; }
inline const char* cudaGetErrorString(hipError_t error) { return hipGetErrorString(error); }
inline const char* hipGetErrorName(hipError_t error) { return GPUJOB_ERRORS(GPUJOB_HIP_NAME) "hipErrorUnknown"; }
inline const char* cudaGetErrorName(hipError_t error) { return GPUJOB_ERRORS(GPUJOB_CUDA_NAME) "cudaErrorUnknown"; }

GPUJOB_CALL(Init, (unsigned), status())
GPUJOB_CALL(DeviceSynchronize, (), status())
GPUJOB_CALL(DeviceReset, (), status())
GPUJOB_CALL(GetDeviceCount, (int* count), give(count, 1))
GPUJOB_CALL(GetDevice, (int* device), give(device, 0))
GPUJOB_CALL(SetDevice, (int device), valid(device == 0, hipErrorInvalidDevice))
GPUJOB_CALL(GetDeviceProperties, (hipDeviceProp_t* to, int device), device ? status(hipErrorInvalidDevice) : give(to, properties()))
GPUJOB_CALL(DeviceGetAttribute, (int* to, hipDeviceAttribute_t which, int device), device ? status(hipErrorInvalidDevice) : give(to, attribute(which)))

GPUJOB_CALL(StreamCreate, (hipStream_t* stream), give(stream, new ihipStream_t))
GPUJOB_CALL(StreamCreateWithFlags, (hipStream_t* stream, unsigned), hipStreamCreate(stream))
GPUJOB_CALL(StreamCreateWithPriority, (hipStream_t* stream, unsigned, int), hipStreamCreate(stream))
GPUJOB_CALL(StreamDestroy, (hipStream_t stream), stream ? (delete stream, status()) : status(hipErrorInvalidHandle))
GPUJOB_CALL(StreamSynchronize, (hipStream_t), status())
GPUJOB_CALL(StreamQuery, (hipStream_t), status())
GPUJOB_CALL(StreamWaitEvent, (hipStream_t, hipEvent_t event, unsigned = 0), valid(event, hipErrorInvalidHandle))
GPUJOB_CALL(LaunchHostFunc, (hipStream_t, void (*function)(void*), void* data), (function(data), status()))

GPUJOB_CALL(EventCreate, (hipEvent_t* event, unsigned = 0), give(event, new ihipEvent_t{}))
GPUJOB_CALL(EventCreateWithFlags, (hipEvent_t* event, unsigned), hipEventCreate(event))
GPUJOB_CALL(EventDestroy, (hipEvent_t event), event ? (delete event, status()) : status(hipErrorInvalidHandle))
GPUJOB_CALL(EventRecord, (hipEvent_t event, hipStream_t = nullptr), event ? give(&event->recorded, gpujob_clock()) : status(hipErrorInvalidHandle))
GPUJOB_CALL(EventSynchronize, (hipEvent_t event), valid(event, hipErrorInvalidHandle))
GPUJOB_CALL(EventQuery, (hipEvent_t event), valid(event, hipErrorInvalidHandle))
GPUJOB_CALL(EventElapsedTime, (float* milliseconds, hipEvent_t start, hipEvent_t stop),
            start && stop && start->recorded && stop->recorded ? give(milliseconds, (stop->recorded - start->recorded) / 1e6) : status(hipErrorInvalidHandle))
