// HIP's and CUDA's host calls, for a library. Work is done before its call returns, unless a graph takes it. The device still keeps
// the order that streams and events would give it on a GPU, so that the sanitizer can find what that leaves unordered.
#pragma once
#pragma GCC system_header

// NVIDIA's helper_cuda.h offers its functions only after the headers that these guard.
#define __DRIVER_TYPES_H__
#define __CUDA_RUNTIME_H__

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
  row(ErrorCooperativeLaunchTooLarge, ErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
  row(ErrorNotPermitted, ErrorNotPermitted, 800, "operation not permitted")                        \
  row(ErrorStreamCaptureUnsupported, ErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing") \
  row(ErrorStreamCaptureUnjoined, ErrorStreamCaptureUnjoined, 904, "capturing stream has unjoined work") \
  row(ErrorGraphExecUpdateFailure, ErrorGraphExecUpdateFailure, 910, "the graph update was not performed") \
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
  GPUJOB_ATTRIBUTE(CooperativeLaunch), GPUJOB_ATTRIBUTE(ManagedMemory), GPUJOB_ATTRIBUTE(MemoryPoolsSupported),
  GPUJOB_ATTRIBUTE(ComputeMode), GPUJOB_ATTRIBUTE(ComputeCapabilityMajor), GPUJOB_ATTRIBUTE(ComputeCapabilityMinor), GPUJOB_ATTRIBUTE(Integrated),
  hipDeviceAttributeMultiprocessorCount, cudaDevAttrMultiProcessorCount = hipDeviceAttributeMultiprocessorCount,
} cudaDeviceAttr;
typedef enum hipComputeMode { GPUJOB_TWO_SPELLINGS(ComputeModeDefault, 0), GPUJOB_TWO_SPELLINGS(ComputeModeProhibited, 2) } cudaComputeMode;
typedef enum hipMemPoolAttr { GPUJOB_TWO_SPELLINGS(MemPoolAttrReleaseThreshold, 4) } cudaMemPoolAttr;

#define hipStreamDefault 0
#define cudaStreamDefault 0
#define hipStreamPerThread (reinterpret_cast<hipStream_t>(2))
#define cudaStreamPerThread hipStreamPerThread
enum : unsigned {
  GPUJOB_TWO_SPELLINGS(StreamNonBlocking, 1), GPUJOB_TWO_SPELLINGS(EventDefault, 0), GPUJOB_TWO_SPELLINGS(EventBlockingSync, 1), GPUJOB_TWO_SPELLINGS(EventDisableTiming, 2),
  GPUJOB_TWO_SPELLINGS(HostAllocDefault, 0), GPUJOB_TWO_SPELLINGS(HostAllocPortable, 1), GPUJOB_TWO_SPELLINGS(HostAllocMapped, 2), GPUJOB_TWO_SPELLINGS(HostRegisterDefault, 0),
  GPUJOB_TWO_SPELLINGS(MemAttachGlobal, 1), hipHostMallocDefault = 0, hipHostMallocPortable = 1, hipHostMallocMapped = 2,
};

typedef struct ihipStream_t *hipStream_t, *cudaStream_t;
typedef struct ihipEvent_t *hipEvent_t, *cudaEvent_t;
// The one pool keeps no memory, which any threshold allows.
typedef struct ihipMemPool_t { unsigned long long release_threshold; } *hipMemPool_t, *cudaMemPool_t;
typedef void* hipDeviceptr_t;

typedef struct hipPos { size_t x, y, z; } cudaPos;
typedef struct hipArray : gpujob::Texels {} cudaArray, *hipArray_t, *cudaArray_t;
typedef const hipArray *hipArray_const_t, *cudaArray_const_t;
typedef struct hipMemcpy3DParms {
  hipArray_t srcArray;
  hipPos srcPos;
  hipPitchedPtr srcPtr;
  hipArray_t dstArray;
  hipPos dstPos;
  hipPitchedPtr dstPtr;
  hipExtent extent;
  hipMemcpyKind kind;
} cudaMemcpy3DParms;
#define GPUJOB_MAKER(type, parameters, ...) \
  inline hip##type make_hip##type parameters { return {__VA_ARGS__}; } \
  inline hip##type make_cuda##type parameters { return {__VA_ARGS__}; }
GPUJOB_MAKER(Extent, (size_t width, size_t height, size_t depth), width, height, depth)
GPUJOB_MAKER(Pos, (size_t x, size_t y, size_t z), x, y, z)
GPUJOB_MAKER(PitchedPtr, (void* start, size_t pitch, size_t width, size_t height), start, pitch, width, height)

typedef struct hipDeviceProp_t {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, totalConstMem;
  int warpSize, maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], multiProcessorCount, clockRate;
  int major, minor, regsPerBlock, l2CacheSize, memoryClockRate, memoryBusWidth, managedMemory, canMapHostMemory, concurrentKernels, cooperativeLaunch;
} cudaDeviceProp;

namespace gpujob {

inline thread_local hipError_t last_error;
inline ihipMemPool_t default_pool;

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

inline hipError_t ask(Request request, const void* handle = nullptr, const void* argument = nullptr) {
  u64 unused = 0;
  return status(hipError_t(gpujob_ask(request, u64(handle), u64(argument), &unused)));
}

template <class T>
hipError_t ask_for(T* to, Request request, const void* handle = nullptr, const void* argument = nullptr) {
  u64 answer = 0;
  const int error = to ? gpujob_ask(request, u64(handle), u64(argument), &answer) : int(hipErrorInvalidValue);
  if (!error) *to = T(answer);
  return status(hipError_t(error));
}

// A function that returns an error, as Work.
template <class Function>
struct Task : Work {
  Function function;

  Task(const char* name, const Function& function)
      : Work{name, [](const Work* work) { return int(static_cast<const Task*>(work)->function()); },
             [](const Work* work) -> Work* { return new Task(*static_cast<const Task*>(work)); }},
        function(function) {}
};

// Where work goes: to a stream, or with `add`, to a node of a graph.
struct Target {
  const void* handle;
  Request add = Request::submit;
  void** node = nullptr;

  Target(hipStream_t stream) : handle(stream) {}
  Target(const void* handle, Request add, void** node) : handle(handle), add(add), node(node) {}

  template <class Function>
  hipError_t take(const char* name, const Function& function) const {
    const Task<Function> task(name, function);
    return node ? ask_for(node, add, handle, static_cast<const Work*>(&task)) : ask(add, handle, static_cast<const Work*>(&task));
  }
};

inline hipError_t allocate(void** to, size_t bytes) {
  if (!to) return status(hipErrorInvalidValue);
  *to = bytes ? gpujob_allocate(bytes) : nullptr;
  return *to ? ask(Request::forget, *to, static_cast<char*>(*to) + bytes) : valid(!bytes, hipErrorOutOfMemory);
}

inline hipError_t release(void* memory) {
  const hipError_t error = ask(Request::wait_for_device);
  return error ? error : valid(!memory || gpujob_free(memory));
}

inline hipError_t release_in_order(void* memory, hipStream_t stream) {
  return Target(stream).take("a free", [=] {
    Region region;
    if (gpujob_find_region(memory, &region)) gpujob_touch(memory, region.end - region.start, true);
    return valid(!memory || gpujob_free(memory));
  });
}

struct Configuration {
  dim3 grid, block;
  size_t shared;
  Target target;
  bool cooperative = false;
};

// hostcc knows these by their name.
template <class Thread>
__attribute__((flatten)) void launch_entry(const void* thread) { run_row(*static_cast<const Thread*>(thread)); }

template <class Thread>
hipError_t launch(const Thread& thread, const Configuration& configuration) {
  const dim3 grid = configuration.grid, block = configuration.block;
  const u64 threads = u64(block.x) * block.y * block.z;
  const bool in_range = block.x <= 1024 && block.y <= 1024 && block.z <= 1024 && threads - 1 < 1024 &&
                        grid.x - 1 < INT_MAX && grid.y - 1 < INT_MAX && grid.z - 1 < INT_MAX;
  if (!in_range) return status(hipErrorInvalidConfiguration);
  if (configuration.shared > sizeof gpujob_dynamic_shared) return status(hipErrorInvalidValue);
  if (configuration.cooperative && double(grid.x) * grid.y * grid.z > gpujob_facts().resident) return status(hipErrorCooperativeLaunchTooLarge);
  return configuration.target.take("a kernel", [=] {
    const Launch request{launch_entry<Thread>, &thread, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, configuration.shared, 0, configuration.cooperative};
    const Outcome outcome = gpujob_launch(&request);
    return outcome == Outcome::too_much_shared ? hipErrorInvalidValue : outcome == Outcome::refused ? hipErrorNotSupported : hipSuccess;
  });
}

template <class Tag, class... P>
auto pointer_to(Tag, void (*kernel)(P...)) { return kernel; }

// What `k<<<...>>>` becomes. Given k's type, it can also take arguments that have none of their own: NULL, 0, {1, 2}.
template <class Call, class Pointer>
struct Launcher {
  Call call;
  Configuration configuration;

  template <class... A>
  auto operator()(A... args) const -> decltype(call(args...)) { run(args...); }

  template <class... A>
  void run(A&... args) const {
    launch([call = call, args...] { call(const_cast<A&>(args)...); }, configuration);
  }
};

template <class Call, class... P>
struct Launcher<Call, void (*)(P...)> : Launcher<Call, void> {
  using Launcher<Call, void>::operator();
  void operator()(P... args) const { this->run(args...); }
};

template <class Probe> auto probe(const Probe& type_of, int) -> decltype(type_of(0));
template <class Probe> void probe(const Probe&, ...);

template <class Call, class Probe>
auto launcher(Call call, Probe type_of, dim3 grid, dim3 block, size_t shared = 0, hipStream_t stream = nullptr) {
  const Launcher<Call, void> untyped{call, {grid, block, shared, stream}};
  return Launcher<Call, decltype(probe(type_of, 0))>{untyped};
}

template <class... P, int... n>
hipError_t launch_with(void (*kernel)(P...), void** args, const Configuration& configuration, Indices<n...>) {
  return [&](P... values) { return launch([=] { kernel(values...); }, configuration); }(*static_cast<P*>(args[n])...);
}

// A launch needs the kernel's type, which a cast to void* would hide. hostcc puts a cast to this class inside each such cast.
class Erased {
 public:
  template <class T>
  Erased(const T& value) : address_((void*)value) {}

  template <class... P>
  Erased(void (*kernel)(P...)) : address_((void*)kernel) {
    if (find(address_)) return;
    Known* known = new Known{address_, __atomic_load_n(&all_, __ATOMIC_RELAXED), [](void* address, void** args, const Configuration& configuration) {
      return launch_with((void (*)(P...))address, args, configuration, typename CountTo<sizeof...(P)>::type());
    }};
    while (!__atomic_compare_exchange_n(&all_, &known->next, known, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
  }

  operator void*() const { return address_; }

  hipError_t start(void** args, const Configuration& configuration) const {
    const Known* known = find(address_);
    return known ? known->start(address_, args, configuration) : status(hipErrorInvalidDeviceFunction);
  }

 private:
  struct Known {
    void* address;
    Known* next;
    hipError_t (*start)(void*, void**, const Configuration&);
  };

  static const Known* find(void* address) {
    const Known* known = __atomic_load_n(&all_, __ATOMIC_ACQUIRE);
    while (known && known->address != address) known = known->next;
    return known;
  }

  static inline Known* all_;
  void* address_;
};

inline hipDeviceProp_t properties() {
  const Facts facts = gpujob_facts();
  constexpr size_t shared = sizeof gpujob_dynamic_shared;
  return {"cpu", "cpu", facts.memory, shared, shared, shared, shared, warpSize, 1024, 1024, {1024, 1024, 1024},
          {INT_MAX, INT_MAX, INT_MAX}, int(facts.cores), 1000000, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1};
}

inline int attribute(hipDeviceAttribute_t which) {
  const hipDeviceProp_t all = properties();
  if (which <= hipDeviceAttributeMaxThreadsPerMultiProcessor) return all.maxThreadsPerBlock;
  if (which <= hipDeviceAttributeMaxGridDimZ) return all.maxGridSize[0];
  if (which == hipDeviceAttributeMaxSharedMemoryPerBlock) return all.sharedMemPerBlock;
  if (which >= hipDeviceAttributeCooperativeLaunch && which <= hipDeviceAttributeMemoryPoolsSupported) return 1;
  if (which >= hipDeviceAttributeComputeMode && which <= hipDeviceAttributeIntegrated) return 0;
  return which == hipDeviceAttributeWarpSize ? warpSize : which == hipDeviceAttributeClockRate ? all.clockRate : all.multiProcessorCount;
}

// A box of bytes in linear memory.
struct Place {
  char* start;
  size_t pitch, rows;

  Place(const void* start, size_t pitch, size_t rows = 1) : start((char*)start), pitch(pitch), rows(rows) {}
  char* row(size_t z, size_t y) const { return start + (z * rows + y) * pitch; }
  bool holds(hipExtent box) const {
    return box.width <= pitch && (box.depth == 1 || box.height <= rows) && fits(start, row(box.depth - 1, box.height - 1) - start + box.width);
  }
};

inline bool is_empty(hipExtent box) { return !box.width || !box.height || !box.depth; }

// The host waits for a copy to pageable memory even if it is called asynchronous, and never for one within the device.
inline hipError_t copy(Place to, Place from, hipExtent box, Target target, bool waits) {
  if (is_empty(box)) return status();
  if (!to.holds(box) || !from.holds(box)) return status(hipErrorInvalidValue);
  const hipError_t error = target.take("a copy", [=] {
    for (size_t row = 0; row < box.depth * box.height; ++row) {
      char *into = to.row(row / box.height, row % box.height), *source = from.row(row / box.height, row % box.height);
      gpujob_touch(source, box.width, false);
      gpujob_touch(into, box.width, true);
      gpujob_move(into, source, box.width);
    }
    return hipSuccess;
  });
  u64 capturing = target.add != Request::submit;
  if (!capturing) gpujob_ask(Request::is_capturing, u64(target.handle), 0, &capturing);
  return !error && !capturing && (waits || !gpujob_touch(to.start, 0, false)) ? ask(Request::wait_for_stream, target.handle) : error;
}

inline hipError_t copy(void* to, const void* from, size_t bytes, Target target, bool waits) {
  return copy({to, bytes}, {from, bytes}, {bytes, 1, 1}, target, waits);
}

// A place in an array is given in its texels, and so is the width of a box that is copied to or from one.
inline hipError_t copy(const hipMemcpy3DParms* p, Target target, bool waits) {
  const auto place = [](hipArray_t array, hipPitchedPtr in, hipPos at) {
    if (array) in = {array->start, array->pitch, 0, array->extent[1]}, at.x *= array->size();
    return Place(Place(in.ptr, in.pitch, in.ysize).row(at.z, at.y) + at.x, in.pitch, in.ysize);
  };
  if (!p) return status(hipErrorInvalidValue);
  hipExtent box = p->extent;
  box.width *= p->dstArray ? p->dstArray->size() : p->srcArray ? p->srcArray->size() : 1;
  return copy(place(p->dstArray, p->dstPtr, p->dstPos), place(p->srcArray, p->srcPtr, p->srcPos), box, target, waits && p->kind != hipMemcpyDeviceToDevice);
}

// The box's width is in bytes, and the pattern has `size` of them.
inline hipError_t fill(Place to, unsigned pattern, size_t size, hipExtent box, Target target) {
  if (is_empty(box)) return status();
  if (!to.holds(box)) return status(hipErrorInvalidValue);
  return target.take("a memset", [=] {
    for (size_t row = 0; row < box.depth * box.height; ++row) {
      char* into = to.row(row / box.height, row % box.height);
      gpujob_touch(into, box.width, true);
      gpujob_move(into, &pattern, size);
      for (size_t done = size; done < box.width; done *= 2) gpujob_move(into + done, into, done < box.width - done ? done : box.width - done);
    }
    return hipSuccess;
  });
}

inline hipError_t fill(void* to, unsigned pattern, size_t size, size_t count, Target target) {
  return fill({to, count * size}, pattern, size, {count * size, 1, 1}, target);
}

inline size_t pitch_for(size_t width) { return (width + 511) / 512 * 512; }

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
#define GPUJOB_RELEASER(name) GPUJOB_CALL(name, (void* memory), release(memory))
// The expression may use `stream`, and `waits`, which is false in the asynchronous form.
#define GPUJOB_AND_ASYNC(name, template_head, parameters, ...)                                                                   \
  GPUJOB_TEMPLATE(name, template_head, parameters, [&](hipStream_t stream, bool waits) { return __VA_ARGS__; }(nullptr, true)) \
  GPUJOB_TEMPLATE(name##Async, template_head, (GPUJOB_LIST parameters, hipStream_t stream = nullptr), [&](bool waits) { return __VA_ARGS__; }(false))
#define GPUJOB_LIST(...) __VA_ARGS__

GPUJOB_ALLOCATOR(Malloc)
GPUJOB_ALLOCATOR(MallocAsync, hipStream_t)
GPUJOB_ALLOCATOR(MallocManaged, unsigned = 0)
GPUJOB_ALLOCATOR(MallocHost, unsigned = 0)
GPUJOB_ALLOCATOR(HostMalloc, unsigned = 0)
GPUJOB_ALLOCATOR(HostAlloc, unsigned = 0)
GPUJOB_TEMPLATE(MallocPitch, template <class T>, (T** to, size_t* pitch, size_t width, size_t rows), allocate((void**)to, (*pitch = pitch_for(width)) * rows))
GPUJOB_CALL(Malloc3D, (hipPitchedPtr* to, hipExtent box),
            (*to = {nullptr, pitch_for(box.width), box.width, box.height}, allocate(&to->ptr, to->pitch * box.height * box.depth)))
GPUJOB_RELEASER(Free)
GPUJOB_CALL(FreeAsync, (void* memory, hipStream_t stream), release_in_order(memory, stream))
GPUJOB_ALLOCATOR(MallocFromPoolAsync, hipMemPool_t, hipStream_t)
GPUJOB_CALL(DeviceGetDefaultMemPool, (hipMemPool_t* to, int device), device ? status(hipErrorInvalidDevice) : give(to, &default_pool))
GPUJOB_CALL(MemPoolSetAttribute, (hipMemPool_t pool, hipMemPoolAttr, void* value),
            pool && value ? give(&pool->release_threshold, *static_cast<u64*>(value)) : valid(false))
GPUJOB_CALL(MemPoolGetAttribute, (hipMemPool_t pool, hipMemPoolAttr, void* to), pool ? give(static_cast<u64*>(to), pool->release_threshold) : valid(false))
GPUJOB_CALL(MemPoolTrimTo, (hipMemPool_t pool, size_t), valid(pool))
GPUJOB_RELEASER(FreeHost)
GPUJOB_RELEASER(HostFree)
GPUJOB_CALL(HostRegister, (void* memory, size_t, unsigned), valid(memory))
GPUJOB_CALL(HostUnregister, (void* memory), valid(memory))
GPUJOB_TEMPLATE(HostGetDevicePointer, template <class T>, (T** to, void* memory, unsigned), give(to, static_cast<T*>(memory)))
GPUJOB_CALL(MemPrefetchAsync, (const void*, size_t, int, hipStream_t = nullptr), status())
GPUJOB_CALL(MemGetInfo, (size_t* available, size_t* total), give(available, *total = gpujob_facts().memory))

GPUJOB_AND_ASYNC(Memcpy, , (void* to, const void* from, size_t bytes, hipMemcpyKind kind = hipMemcpyDefault),
                 copy(to, from, bytes, stream, waits && kind != hipMemcpyDeviceToDevice))
GPUJOB_AND_ASYNC(MemcpyHtoD, , (void* to, const void* from, size_t bytes), copy(to, from, bytes, stream, waits))
GPUJOB_AND_ASYNC(MemcpyDtoH, , (void* to, const void* from, size_t bytes), copy(to, from, bytes, stream, waits))
GPUJOB_AND_ASYNC(MemcpyDtoD, , (void* to, const void* from, size_t bytes), copy(to, from, bytes, stream, false))
GPUJOB_CALL(MemcpyWithStream, (void* to, const void* from, size_t bytes, hipMemcpyKind, hipStream_t stream), copy(to, from, bytes, stream, true))
GPUJOB_AND_ASYNC(Memcpy2D, , (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows, hipMemcpyKind kind),
                 copy({to, to_pitch}, {from, from_pitch}, {width, rows, 1}, stream, waits && kind != hipMemcpyDeviceToDevice))
GPUJOB_AND_ASYNC(Memcpy3D, , (const hipMemcpy3DParms* parameters), copy(parameters, stream, waits))
GPUJOB_AND_ASYNC(Memset, , (void* to, int byte, size_t bytes), fill(to, byte, 1, bytes, stream))
GPUJOB_AND_ASYNC(MemsetD8, , (void* to, unsigned char value, size_t count), fill(to, value, 1, count, stream))
GPUJOB_AND_ASYNC(MemsetD16, , (void* to, unsigned short value, size_t count), fill(to, value, 2, count, stream))
GPUJOB_AND_ASYNC(MemsetD32, , (void* to, int value, size_t count), fill(to, value, 4, count, stream))
GPUJOB_AND_ASYNC(Memset2D, , (void* to, size_t pitch, int byte, size_t width, size_t rows), fill({to, pitch}, byte, 1, {width, rows, 1}, stream))
GPUJOB_AND_ASYNC(Memset3D, , (hipPitchedPtr to, int byte, hipExtent box), fill({to.ptr, to.pitch, to.ysize}, byte, 1, box, stream))
GPUJOB_AND_ASYNC(MemcpyToSymbol, template <class T>, (const T& symbol, const void* from, size_t bytes, size_t offset = 0, hipMemcpyKind = hipMemcpyDefault),
                 copy(in_symbol(symbol, bytes, offset), from, bytes, stream, waits))
GPUJOB_AND_ASYNC(MemcpyFromSymbol, template <class T>, (void* to, const T& symbol, size_t bytes, size_t offset = 0, hipMemcpyKind = hipMemcpyDefault),
                 copy(to, in_symbol(symbol, bytes, offset), bytes, stream, waits))
GPUJOB_TEMPLATE(GetSymbolAddress, template <class T>, (void** to, const T& symbol), give(to, in_symbol(symbol, 0, 0)))
GPUJOB_TEMPLATE(GetSymbolSize, template <class T>, (size_t* to, const T& symbol), give(to, sizeof symbol))

#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__)
GPUJOB_CALL(LaunchKernel, (gpujob::Erased kernel, dim3 grid, dim3 block, void** args, size_t shared = 0, hipStream_t stream = nullptr),
            kernel.start(args, {grid, block, shared, stream}))
GPUJOB_CALL(LaunchCooperativeKernel, (gpujob::Erased kernel, dim3 grid, dim3 block, void** args, size_t shared = 0, hipStream_t stream = nullptr),
            kernel.start(args, {grid, block, shared, stream, true}))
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
GPUJOB_CALL(DeviceSynchronize, (), ask(Request::wait_for_device))
GPUJOB_CALL(DeviceReset, (), hipDeviceSynchronize())
GPUJOB_CALL(GetDeviceCount, (int* count), give(count, 1))
GPUJOB_CALL(GetDevice, (int* device), give(device, 0))
GPUJOB_CALL(SetDevice, (int device), valid(device == 0, hipErrorInvalidDevice))
GPUJOB_CALL(GetDeviceProperties, (hipDeviceProp_t* to, int device), device ? status(hipErrorInvalidDevice) : give(to, properties()))
GPUJOB_CALL(DeviceGetAttribute, (int* to, hipDeviceAttribute_t which, int device), device ? status(hipErrorInvalidDevice) : give(to, attribute(which)))

GPUJOB_CALL(StreamCreateWithFlags, (hipStream_t* stream, unsigned flags), ask_for(stream, Request::create_stream, nullptr, (void*)u64(flags & hipStreamNonBlocking)))
GPUJOB_CALL(StreamCreate, (hipStream_t* stream), hipStreamCreateWithFlags(stream, 0))
GPUJOB_CALL(StreamCreateWithPriority, (hipStream_t* stream, unsigned flags, int), hipStreamCreateWithFlags(stream, flags))
GPUJOB_CALL(DeviceGetStreamPriorityRange, (int* least, int* greatest), (least && (*least = 0), greatest && (*greatest = 0), status()))
GPUJOB_CALL(StreamDestroy, (hipStream_t stream), ask(Request::destroy, stream))
GPUJOB_CALL(StreamSynchronize, (hipStream_t stream), ask(Request::wait_for_stream, stream))
GPUJOB_CALL(StreamQuery, (hipStream_t stream), hipStreamSynchronize(stream))
GPUJOB_CALL(StreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned = 0), ask(Request::wait_event, stream, event))
typedef void (*hipHostFn_t)(void*), (*cudaHostFn_t)(void*);
typedef void (*hipStreamCallback_t)(hipStream_t, hipError_t, void*), (*cudaStreamCallback_t)(hipStream_t, hipError_t, void*);
#define CUDART_CB
GPUJOB_CALL(LaunchHostFunc, (hipStream_t stream, hipHostFn_t function, void* data),
            Target(stream).take("a host function", [=] { return function(data), hipSuccess; }))
GPUJOB_CALL(StreamAddCallback, (hipStream_t stream, hipStreamCallback_t function, void* data, unsigned),
            Target(stream).take("a callback", [=] { return function(stream, hipSuccess, data), hipSuccess; }))

GPUJOB_CALL(EventCreate, (hipEvent_t* event, unsigned = 0), ask_for(event, Request::create_event))
GPUJOB_CALL(EventCreateWithFlags, (hipEvent_t* event, unsigned), hipEventCreate(event))
GPUJOB_CALL(EventDestroy, (hipEvent_t event), ask(Request::destroy, event))
GPUJOB_CALL(EventRecord, (hipEvent_t event, hipStream_t stream = nullptr), ask(Request::record, stream, event))
GPUJOB_CALL(EventSynchronize, (hipEvent_t event), ask(Request::wait_for_event, event))
GPUJOB_CALL(EventQuery, (hipEvent_t event), hipEventSynchronize(event))
GPUJOB_CALL(EventElapsedTime, (float* milliseconds, hipEvent_t start, hipEvent_t stop), [&](long long nanoseconds) {
  const hipError_t error = ask_for(&nanoseconds, Request::elapsed, start, stop);
  return error ? error : give(milliseconds, nanoseconds / 1e6);
}(0))

#include <gpujob/host_graphs.h>
#include <gpujob/host_views.h>
