// Reads of textures, and reads and writes of surfaces. The filter's arithmetic is NVIDIA's, as measured on an H200.
#pragma once
#pragma GCC system_header

typedef unsigned long long hipTextureObject_t, cudaTextureObject_t, hipSurfaceObject_t, cudaSurfaceObject_t;
typedef enum hipSurfaceBoundaryMode {
  hipBoundaryModeZero, hipBoundaryModeClamp, hipBoundaryModeTrap, cudaBoundaryModeZero = 0, cudaBoundaryModeClamp, cudaBoundaryModeTrap,
} cudaSurfaceBoundaryMode;

namespace gpujob {
namespace views {

using Index = long long;
constexpr Index outside = -1;
// A filter's weights are whole numbers that add up to this.
constexpr int unit = 256;

// The hardware gives 32 bits for each channel, whichever type the kernel asks for.
struct Words { unsigned of[4]; };

template <class T> struct Result {
  static_assert(is_number<T> && sizeof(T) <= 4, "a texture gives a float, an integer of up to 32 bits, or a vector of 1, 2 or 4 of them");
  static T from(const Words& words, int channel = 0) {
    if constexpr (is_real<T>) return bit_cast<float>(words.of[channel]);
    else return T(words.of[channel]);
  }
};
template <class T, unsigned N> struct Result<HIP_vector_type<T, N>> {
  static HIP_vector_type<T, N> from(const Words& words) {
    HIP_vector_type<T, N> vector;
    for (unsigned n = 0; n < N; ++n) vector[n] = Result<T>::from(words, n);
    return vector;
  }
};

// An array of one row serves for one axis and for two.
inline const View& open(u64 handle, bool surface, u64 rank, bool layered) {
  const View& view = *reinterpret_cast<const View*>(handle);
  if (view.surface != surface) gpujob_misused_view(surface ? ViewMisuse::texture_as_surface : ViewMisuse::surface_as_texture, view.start);
  const bool one_row = !layered && rank + view.rank == 3 && rank * view.rank == 2 && view.extent[1] == 1;
  if (view.layered != layered || (view.rank != rank && !one_row))
    gpujob_misused_view(surface ? ViewMisuse::surface_rank : ViewMisuse::texture_rank, view.start, rank - layered, layered);
  return view;
}

inline Index clamped(Index n, Index count) { return n < 0 ? 0 : n < count ? n : count - 1; }

inline char* texel(const View& view, const Index at[3]) { return view.start + (at[2] * view.extent[1] + at[1]) * view.pitch + at[0] * view.size(); }

inline float widen_half(unsigned bits) {
  const unsigned magnitude = (bits & 0x7FFF) << 13;
  const float value = (bits & 0x7C00) != 0x7C00 ? bit_cast<float>(magnitude) * 0x1p112f : bit_cast<float>(magnitude | 0x7F800000);
  return bits & 0x8000 ? -value : value;
}

inline Words load(const View& view, const Index at[3]) {
  Words words{};
  if (at[0] == outside || at[1] == outside || at[2] == outside) return words;
  const char* place = texel(view, at);
  const bool is_signed = view.kind == Texels::Kind::signed_integer;
  for (u64 n = 0; n < view.channels; ++n) {
    unsigned& word = words.of[n];
    if (view.channel_bytes == 4) word = ((const unsigned*)place)[n];
    if (view.channel_bytes == 2) word = is_signed ? ((const short*)place)[n] : ((const unsigned short*)place)[n];
    if (view.channel_bytes == 1) word = is_signed ? ((const signed char*)place)[n] : ((const unsigned char*)place)[n];
    if (view.channel_bytes == 2 && view.kind == Texels::Kind::real) word = bit_cast<unsigned>(widen_half(word));
  }
  return words;
}

// The integer that `as_float` reads as 1.
inline double full_scale(const View& view, int bytes) { return (1ull << (8 * bytes - (view.kind == Texels::Kind::signed_integer))) - 1; }

inline double value_of(const View& view, unsigned word) {
  return view.kind == Texels::Kind::real ? bit_cast<float>(word) : int(word) / full_scale(view, view.channel_bytes);
}

inline Words nearest(const View& view, const Index at[3]) {
  Words words = load(view, at);
  if (!view.as_float || view.kind == Texels::Kind::real) return words;
  for (unsigned& word : words.of) word = bit_cast<unsigned>(float(__builtin_fmax(value_of(view, word), -1)));
  return words;
}

// A filter's result has 16 bits, unless the texels have 32.
inline float round_filtered(const View& view, double value) {
  if (view.kind != Texels::Kind::real) return __builtin_fmax(__builtin_round(value * full_scale(view, 2)) / full_scale(view, 2), -1);
  if (view.channel_bytes == 4) return __builtin_fabs(value) < 0x1p-126 ? 0 : value;
  if (value == 0 || !__builtin_isfinite(value)) return value;
  const double step = __builtin_fmax(__builtin_ldexp(1, __builtin_ilogb(value) - 10), 0x1p-24);
  return __builtin_round(value / step) * step;
}

// Only normalised coordinates wrap or mirror.
inline View::Addressing mode_of(const View& view, int axis) {
  const View::Addressing mode = view.addressing[axis];
  return view.normalized || mode == View::Addressing::border ? mode : View::Addressing::clamp;
}

inline Index address(const View& view, int axis, Index n) {
  const Index count = view.extent[axis];
  const View::Addressing mode = mode_of(view, axis);
  if (mode == View::Addressing::border) return n < 0 || n >= count ? outside : n;
  if (mode == View::Addressing::clamp) return clamped(n, count);
  const Index period = mode == View::Addressing::wrap ? count : 2 * count, phase = (n % period + period) % period;
  return phase < count ? phase : period - 1 - phase;
}

// Gives a coordinate in texels. A normalised one has 21 fractional bits.
inline double position(const View& view, int axis, float coordinate) {
  const bool is_zero = coordinate != coordinate || __builtin_fabsf(coordinate) < 0x1p-126f;
  const double x = is_zero ? 0 : __builtin_fmin(__builtin_fmax(coordinate, -0x1p30), 0x1p30);
  return view.normalized ? __builtin_floor(x * 0x1p21) * 0x1p-21 * view.extent[axis] : x;
}

// The two texels on each axis that a filter reads, and the second one's weight.
struct Footprint {
  Index at[3][2] = {};
  int weight[3] = {};

  Footprint(const View& view, int axes, const float coordinates[3], int layer, bool filters) {
    for (int axis = 0; axis < axes; ++axis) {
      if (u64(axis) >= view.rank) continue;
      double x = position(view, axis, coordinates[axis]);
      if (mode_of(view, axis) == View::Addressing::clamp) x = __builtin_fmin(__builtin_fmax(x, 0.5), view.extent[axis] - 0.5);
      const double fixed = filters ? __builtin_floor((x - 0.5) * unit + 0.5) / unit : __builtin_floor(x), first = __builtin_floor(fixed);
      at[axis][0] = address(view, axis, Index(first));
      at[axis][1] = address(view, axis, Index(first) + 1);
      weight[axis] = int((fixed - first) * unit);
    }
    if (view.layered) at[axes][0] = clamped(layer, view.extent[axes]);
  }

  // The weight is divided along z, then x, then y, and rounded each time.
  int weight_of(int x, int y, int z) const {
    const auto part = [](int whole, int share) { return (whole * share + unit / 2) / unit; };
    const int slice = z ? weight[2] : unit - weight[2], right = part(slice, weight[0]), column = x ? right : slice - right;
    const int diagonal = part(column, x ? weight[1] : unit - weight[1]);
    return x == y ? diagonal : column - diagonal;
  }
};

inline Words sample(u64 handle, int axes, bool layered, float x, float y = 0, float z = 0, int layer = 0) {
  const View& view = open(handle, false, axes + layered, layered);
  const float coordinates[] = {x, y, z};
  const Footprint around(view, axes, coordinates, layer, view.linear);
  double sums[4] = {};
  for (int corner = 0; corner < 8; ++corner) {
    const int right = corner & 1, down = corner >> 1 & 1, back = corner >> 2, weight = around.weight_of(right, down, back);
    const Index at[] = {around.at[0][right], around.at[1][down], around.at[2][back]};
    if (!view.linear) return nearest(view, at);
    if (weight == 0) continue;
    const Words words = load(view, at);
    for (int n = 0; n < 4; ++n) sums[n] += value_of(view, words.of[n]) * weight / unit;
  }
  Words words;
  for (int n = 0; n < 4; ++n) words.of[n] = bit_cast<unsigned>(round_filtered(view, sums[n]));
  return words;
}

inline Words gather(u64 handle, float x, float y, int channel) {
  const View& view = open(handle, false, 2, false);
  const float coordinates[] = {x, y, 0};
  const Footprint around(view, 2, coordinates, 0, true);
  Words words;
  for (int n = 0; n < 4; ++n) {
    const Index at[] = {around.at[0][n == 1 || n == 2], around.at[1][n < 2], 0};
    words.of[n] = nearest(view, at).of[channel & 3];
  }
  return words;
}

inline Words fetch(u64 handle, int x) {
  const View& view = open(handle, false, 0, false);
  const Index at[] = {x < 0 || u64(x) >= view.extent[0] ? outside : x, 0, 0};
  return nearest(view, at);
}

// Returns null for a place that the mode makes read as zero. x is in bytes.
template <class T>
T* on_surface(u64 handle, int rank, bool layered, int mode, int x, int y = 0, int z = 0) {
  const View& view = open(handle, true, rank, layered);
  constexpr Index size = sizeof(T);
  const Index counts[] = {Index(view.pitch) / size, Index(view.extent[1]), Index(view.extent[2])};
  Index at[] = {x / size, y, z};
  if (x % size != 0 || counts[0] == 0) gpujob_misused_view(ViewMisuse::outside, view.start);
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] == clamped(at[axis], counts[axis])) continue;
    if (mode == hipBoundaryModeZero) return nullptr;
    if (mode != hipBoundaryModeClamp) gpujob_misused_view(ViewMisuse::outside, view.start);
    at[axis] = clamped(at[axis], counts[axis]);
  }
  return reinterpret_cast<T*>(view.start + (at[2] * counts[1] + at[1]) * view.pitch) + at[0];
}

}  // namespace views
}  // namespace gpujob

inline namespace gpujob_builtins {

#define GPUJOB_SPREAD(...) __VA_ARGS__
#define GPUJOB_TEXTURE(name, parameters, ...)                                                        \
  template <class T> GPUJOB_INLINE T name(hipTextureObject_t t, GPUJOB_SPREAD parameters) {          \
    return gpujob::views::Result<T>::from(gpujob::views::__VA_ARGS__);                               \
  }                                                                                                  \
  template <class T> GPUJOB_INLINE void name(T* to, hipTextureObject_t t, GPUJOB_SPREAD parameters) { \
    *to = gpujob::views::Result<T>::from(gpujob::views::__VA_ARGS__);                                \
  }
GPUJOB_TEXTURE(tex1Dfetch, (int x), fetch(t, x))
GPUJOB_TEXTURE(tex1D, (float x), sample(t, 1, false, x))
GPUJOB_TEXTURE(tex2D, (float x, float y), sample(t, 2, false, x, y))
GPUJOB_TEXTURE(tex3D, (float x, float y, float z), sample(t, 3, false, x, y, z))
GPUJOB_TEXTURE(tex1DLayered, (float x, int layer), sample(t, 1, true, x, 0, 0, layer))
GPUJOB_TEXTURE(tex2DLayered, (float x, float y, int layer), sample(t, 2, true, x, y, 0, layer))
GPUJOB_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), gather(t, x, y, channel))

#define GPUJOB_SURFACE(name, rank, layered, parameters, ...)                                                                              \
  template <class T> GPUJOB_INLINE T name##read(hipSurfaceObject_t s, GPUJOB_SPREAD parameters, int mode = hipBoundaryModeTrap) {         \
    const T* place = gpujob::views::on_surface<T>(s, rank, layered, mode, __VA_ARGS__);                                                   \
    return place ? *place : T{};                                                                                                          \
  }                                                                                                                                       \
  template <class T> GPUJOB_INLINE void name##read(T* to, hipSurfaceObject_t s, GPUJOB_SPREAD parameters, int mode = hipBoundaryModeTrap) { \
    *to = name##read<T>(s, __VA_ARGS__, mode);                                                                                            \
  }                                                                                                                                       \
  template <class T> GPUJOB_INLINE void name##write(T value, hipSurfaceObject_t s, GPUJOB_SPREAD parameters, int mode = hipBoundaryModeTrap) { \
    if (T* place = gpujob::views::on_surface<T>(s, rank, layered, mode, __VA_ARGS__)) *place = value;                                     \
  }
GPUJOB_SURFACE(surf1D, 1, false, (int x), x)
GPUJOB_SURFACE(surf2D, 2, false, (int x, int y), x, y)
GPUJOB_SURFACE(surf3D, 3, false, (int x, int y, int z), x, y, z)
GPUJOB_SURFACE(surf1DLayered, 2, true, (int x, int layer), x, layer)
GPUJOB_SURFACE(surf2DLayered, 3, true, (int x, int y, int layer), x, y, layer)

}  // namespace gpujob_builtins
