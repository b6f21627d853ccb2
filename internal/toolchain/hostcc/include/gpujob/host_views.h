// The host calls for image arrays, textures and surfaces: the rest of host.h.
#pragma once
#pragma GCC system_header

#include <gpujob/views.h>

typedef enum hipChannelFormatKind {
  GPUJOB_TWO_SPELLINGS(ChannelFormatKindSigned, 0), GPUJOB_TWO_SPELLINGS(ChannelFormatKindUnsigned, 1), GPUJOB_TWO_SPELLINGS(ChannelFormatKindFloat, 2),
} cudaChannelFormatKind;
typedef enum hipResourceType {
  GPUJOB_TWO_SPELLINGS(ResourceTypeArray, 0), GPUJOB_TWO_SPELLINGS(ResourceTypeLinear, 2), GPUJOB_TWO_SPELLINGS(ResourceTypePitch2D, 3),
} cudaResourceType;
typedef enum hipTextureAddressMode {
  GPUJOB_TWO_SPELLINGS(AddressModeWrap, 0), GPUJOB_TWO_SPELLINGS(AddressModeClamp, 1), GPUJOB_TWO_SPELLINGS(AddressModeMirror, 2), GPUJOB_TWO_SPELLINGS(AddressModeBorder, 3),
} cudaTextureAddressMode;
typedef enum hipTextureFilterMode { GPUJOB_TWO_SPELLINGS(FilterModePoint, 0), GPUJOB_TWO_SPELLINGS(FilterModeLinear, 1) } cudaTextureFilterMode;
typedef enum hipTextureReadMode { GPUJOB_TWO_SPELLINGS(ReadModeElementType, 0), GPUJOB_TWO_SPELLINGS(ReadModeNormalizedFloat, 1) } cudaTextureReadMode;
enum : unsigned {
  GPUJOB_TWO_SPELLINGS(ArrayDefault, 0), GPUJOB_TWO_SPELLINGS(ArrayLayered, 1), GPUJOB_TWO_SPELLINGS(ArraySurfaceLoadStore, 2), GPUJOB_TWO_SPELLINGS(ArrayTextureGather, 8),
};

typedef struct hipChannelFormatDesc {
  int x, y, z, w;
  hipChannelFormatKind f;
} cudaChannelFormatDesc;
typedef struct hipResourceDesc {
  hipResourceType resType;
  union {
    struct { hipArray_t array; } array;
    struct { void* devPtr; hipChannelFormatDesc desc; size_t sizeInBytes; } linear;
    struct { void* devPtr; hipChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
  } res;
} cudaResourceDesc;
typedef struct hipTextureDesc {
  hipTextureAddressMode addressMode[3];
  hipTextureFilterMode filterMode;
  hipTextureReadMode readMode;
  int normalizedCoords;
} cudaTextureDesc;

namespace gpujob {

template <class T, unsigned N = 1>
hipChannelFormatDesc format_of(const T*) {
  constexpr int bits = 8 * sizeof(T);
  return {bits, N > 1 ? bits : 0, N > 2 ? bits : 0, N > 3 ? bits : 0,
          is_real<T> ? hipChannelFormatKindFloat : T(-1) < T(0) ? hipChannelFormatKindSigned : hipChannelFormatKindUnsigned};
}
template <class T, unsigned N>
hipChannelFormatDesc format_of(const HIP_vector_type<T, N>*) { return format_of<T, N>((const T*)nullptr); }

// Reports whether a GPU has the format.
inline bool set_format(Texels& texels, const hipChannelFormatDesc& f) {
  texels.kind = Texels::Kind(f.f);
  texels.channel_bytes = f.x / 8;
  texels.channels = f.w ? 4 : f.y ? 2 : 1;
  return (f.x == 32 || f.x == 16 || (f.x == 8 && f.f != hipChannelFormatKindFloat)) && (!f.y || f.y == f.x) && f.z == f.w && (!f.w || (f.w == f.x && f.y));
}

inline hipError_t allocate_array(hipArray_t* to, const hipChannelFormatDesc* format, hipExtent box, unsigned flags) {
  hipArray array{};
  array.layered = flags & hipArrayLayered;
  if (array.layered && !box.height) box = {box.width, box.depth, 0};
  if (!to || !format || !set_format(array, *format) || !box.width || (box.depth && !box.height)) return status(hipErrorInvalidValue);
  array.rank = box.depth ? 3 : box.height ? 2 : 1;
  array.extent[0] = box.width, array.extent[1] = box.height ? box.height : 1, array.extent[2] = box.depth ? box.depth : 1;
  array.pitch = box.width * array.size();
  const hipError_t error = allocate((void**)&array.start, array.pitch * array.extent[1] * array.extent[2]);
  return error ? error : give(to, new hipArray(array));
}

inline hipError_t release_array(hipArray_t array) {
  const hipError_t error = release(array ? array->start : nullptr);
  delete array;
  return error;
}

// x is in bytes.
inline Place in_array(hipArray_const_t array, size_t x, size_t y) { return {array ? array->start + y * array->pitch + x : nullptr, array ? array->pitch : 0}; }

inline bool set_texels(View& view, const hipResourceDesc& from) {
  if (from.resType == hipResourceTypeArray) return from.res.array.array && (static_cast<Texels&>(view) = *from.res.array.array, true);
  const auto& line = from.res.linear;
  const auto& plane = from.res.pitch2D;
  if (view.surface || !set_format(view, line.desc)) return false;
  view.start = (char*)line.devPtr;
  view.extent[0] = line.sizeInBytes / view.size(), view.extent[1] = view.extent[2] = 1;
  if (from.resType == hipResourceTypePitch2D) view.rank = 2, view.pitch = plane.pitchInBytes, view.extent[0] = plane.width, view.extent[1] = plane.height;
  return view.extent[0] && view.extent[1] && fits(view.start, (view.extent[1] - 1) * view.pitch + view.extent[0] * view.size());
}

// With no sampling, it is a surface.
inline hipError_t create_view(u64* handle, const hipResourceDesc* resource, const hipTextureDesc* sampling) {
  View view{};
  view.surface = !sampling;
  if (!handle || !resource || !set_texels(view, *resource)) return status(hipErrorInvalidValue);
  if (sampling) {
    for (int axis = 0; axis < 3; ++axis) view.addressing[axis] = View::Addressing(sampling->addressMode[axis]);
    view.linear = sampling->filterMode, view.as_float = sampling->readMode, view.normalized = sampling->normalizedCoords != 0;
  }
  if (view.kind != Texels::Kind::real && (view.as_float ? view.channel_bytes == 4 : view.linear && view.rank)) return status(hipErrorInvalidValue);
  return give(handle, reinterpret_cast<u64>(new View(view)));
}

}  // namespace gpujob

#define GPUJOB_FORMATS(prefix)                                                                                                      \
  template <class T> hipChannelFormatDesc prefix##CreateChannelDesc() { return gpujob::format_of((const T*)nullptr); }              \
  inline hipChannelFormatDesc prefix##CreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind f) { return {x, y, z, w, f}; } \
  inline hipChannelFormatDesc prefix##CreateChannelDescHalf() { return {16, 0, 0, 0, hipChannelFormatKindFloat}; }
GPUJOB_FORMATS(hip)
GPUJOB_FORMATS(cuda)

GPUJOB_CALL(MallocArray, (hipArray_t* to, const hipChannelFormatDesc* format, size_t width, size_t height = 0, unsigned flags = 0),
            allocate_array(to, format, {width, height, 0}, flags))
GPUJOB_CALL(Malloc3DArray, (hipArray_t* to, const hipChannelFormatDesc* format, hipExtent box, unsigned flags = 0), allocate_array(to, format, box, flags))
GPUJOB_CALL(FreeArray, (hipArray_t array), release_array(array))
GPUJOB_AND_ASYNC(Memcpy2DToArray, , (hipArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t rows, hipMemcpyKind),
                 copy(in_array(to, x, y), {from, pitch}, {width, rows, 1}, stream, waits))
GPUJOB_AND_ASYNC(Memcpy2DFromArray, , (void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y, size_t width, size_t rows, hipMemcpyKind),
                 copy({to, pitch}, in_array(from, x, y), {width, rows, 1}, stream, waits))
GPUJOB_CALL(MemcpyToArray, (hipArray_t to, size_t x, size_t y, const void* from, size_t bytes, hipMemcpyKind),
            copy(in_array(to, x, y).start, from, bytes, hipStream_t(), true))
GPUJOB_CALL(MemcpyFromArray, (void* to, hipArray_const_t from, size_t x, size_t y, size_t bytes, hipMemcpyKind),
            copy(to, in_array(from, x, y).start, bytes, hipStream_t(), true))

GPUJOB_CALL(CreateTextureObject, (hipTextureObject_t* to, const hipResourceDesc* resource, const hipTextureDesc* sampling, const void* other_format),
            sampling && !other_format ? create_view(to, resource, sampling) : status(hipErrorInvalidValue))
GPUJOB_CALL(CreateSurfaceObject, (hipSurfaceObject_t* to, const hipResourceDesc* resource), create_view(to, resource, nullptr))
GPUJOB_CALL(DestroyTextureObject, (hipTextureObject_t texture), (delete reinterpret_cast<View*>(texture), status()))
GPUJOB_CALL(DestroySurfaceObject, (hipSurfaceObject_t surface), hipDestroyTextureObject(surface))
