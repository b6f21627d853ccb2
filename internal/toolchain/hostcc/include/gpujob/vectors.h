// float4 and its kin, with HIP's layout and operators, and dim3.
#pragma once

namespace gpujob {

template <class T, unsigned N> struct Fields;
template <class T> struct Fields<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) Fields<T, 2> { T x, y; };
template <class T> struct Fields<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) Fields<T, 4> { T x, y, z, w; };

}  // namespace gpujob

template <class T, unsigned N>
struct HIP_vector_type : gpujob::Fields<T, N> {
  using value_type = T;

  HIP_vector_type() = default;
  // Braces fill it as they would CUDA's plain struct; one value in parentheses is HIP's way to fill every field.
  GPUJOB_INLINE constexpr HIP_vector_type(std::initializer_list<T> values) : gpujob::Fields<T, N>{} {
    for (unsigned n = 0; n < N && n < values.size(); ++n) (*this)[n] = values.begin()[n];
  }
  template <class U, gpujob::If<gpujob::is_number<U>> = 0>
  GPUJOB_INLINE constexpr explicit HIP_vector_type(U value) : gpujob::Fields<T, N>{} {
    for (unsigned n = 0; n < N; ++n) (*this)[n] = value;
  }
  template <class... U, gpujob::If<(N > 1 && sizeof...(U) == N)> = 0>
  GPUJOB_INLINE constexpr HIP_vector_type(U... values) : gpujob::Fields<T, N>{static_cast<T>(values)...} {}
  template <class U>
  GPUJOB_INLINE constexpr explicit HIP_vector_type(const HIP_vector_type<U, N>& other) : gpujob::Fields<T, N>{} {
    for (unsigned n = 0; n < N; ++n) (*this)[n] = other[n];
  }

  GPUJOB_INLINE constexpr T& operator[](unsigned n) {
    if constexpr (N > 1) if (n == 1) return this->y;
    if constexpr (N > 2) if (n == 2) return this->z;
    if constexpr (N > 3) if (n == 3) return this->w;
    return this->x;
  }
  GPUJOB_INLINE constexpr const T& operator[](unsigned n) const { return const_cast<HIP_vector_type&>(*this)[n]; }
};

inline namespace gpujob_builtins {

#define GPUJOB_VECTOR HIP_vector_type<T, N>
#define GPUJOB_EACH_FIELD(statement) _Pragma("GCC unroll 4") for (unsigned n = 0; n < N; ++n) statement
#define GPUJOB_WITH_SCALAR template <class T, unsigned N, class U, gpujob::If<gpujob::is_number<U>> = 0> GPUJOB_INLINE
#define GPUJOB_VECTOR_OPERATOR(op)                                                                             \
  template <class T, unsigned N>                                                                               \
  GPUJOB_INLINE GPUJOB_VECTOR operator op(const GPUJOB_VECTOR& a, const GPUJOB_VECTOR& b) {                    \
    GPUJOB_VECTOR result;                                                                                      \
    GPUJOB_EACH_FIELD(result[n] = a[n] op b[n]);                                                               \
    return result;                                                                                             \
  }                                                                                                            \
  GPUJOB_WITH_SCALAR GPUJOB_VECTOR operator op(const GPUJOB_VECTOR& a, U b) { return operator op<T, N>(a, GPUJOB_VECTOR(b)); } \
  GPUJOB_WITH_SCALAR GPUJOB_VECTOR operator op(U a, const GPUJOB_VECTOR& b) { return operator op<T, N>(GPUJOB_VECTOR(a), b); } \
  template <class T, unsigned N>                                                                               \
  GPUJOB_INLINE GPUJOB_VECTOR& operator op##=(GPUJOB_VECTOR& a, const GPUJOB_VECTOR& b) { return a = operator op<T, N>(a, b); } \
  GPUJOB_WITH_SCALAR GPUJOB_VECTOR& operator op##=(GPUJOB_VECTOR& a, U b) { return a = operator op<T, N>(a, GPUJOB_VECTOR(b)); }

GPUJOB_VECTOR_OPERATOR(+)
GPUJOB_VECTOR_OPERATOR(-)
GPUJOB_VECTOR_OPERATOR(*)
GPUJOB_VECTOR_OPERATOR(/)
GPUJOB_VECTOR_OPERATOR(%)
GPUJOB_VECTOR_OPERATOR(&)
GPUJOB_VECTOR_OPERATOR(|)
GPUJOB_VECTOR_OPERATOR(^)
GPUJOB_VECTOR_OPERATOR(<<)
GPUJOB_VECTOR_OPERATOR(>>)

#define GPUJOB_VECTOR_PREFIX(op)                              \
  template <class T, unsigned N>                              \
  GPUJOB_INLINE GPUJOB_VECTOR operator op(GPUJOB_VECTOR a) {  \
    GPUJOB_EACH_FIELD(a[n] = op a[n]);                        \
    return a;                                                 \
  }
GPUJOB_VECTOR_PREFIX(+)
GPUJOB_VECTOR_PREFIX(-)
GPUJOB_VECTOR_PREFIX(~)

template <class T, unsigned N> GPUJOB_INLINE GPUJOB_VECTOR& operator++(GPUJOB_VECTOR& a) { return a += 1; }
template <class T, unsigned N> GPUJOB_INLINE GPUJOB_VECTOR& operator--(GPUJOB_VECTOR& a) { return a -= 1; }

template <class T, unsigned N>
GPUJOB_INLINE bool operator==(const GPUJOB_VECTOR& a, const GPUJOB_VECTOR& b) {
  GPUJOB_EACH_FIELD(if (a[n] != b[n]) return false);
  return true;
}
template <class T, unsigned N> GPUJOB_INLINE bool operator!=(const GPUJOB_VECTOR& a, const GPUJOB_VECTOR& b) { return !(a == b); }

}  // namespace gpujob_builtins

// The result is deduced, so that a type that goes unused is never instantiated.
#define GPUJOB_MAKER(name, T, N, parameters, ...) \
  typedef HIP_vector_type<T, N> name##N;          \
  inline namespace gpujob_builtins {              \
  template <class V = name##N> GPUJOB_INLINE constexpr V make_##name##N parameters { return V(__VA_ARGS__); } \
  }
#define GPUJOB_VECTORS(name, T)                \
  GPUJOB_MAKER(name, T, 1, (T x), x)           \
  GPUJOB_MAKER(name, T, 2, (T x, T y), x, y)   \
  GPUJOB_MAKER(name, T, 3, (T x, T y, T z), x, y, z) \
  GPUJOB_MAKER(name, T, 4, (T x, T y, T z, T w), x, y, z, w)

GPUJOB_VECTORS(char, char)
GPUJOB_VECTORS(uchar, unsigned char)
GPUJOB_VECTORS(short, short)
GPUJOB_VECTORS(ushort, unsigned short)
GPUJOB_VECTORS(int, int)
GPUJOB_VECTORS(uint, unsigned)
GPUJOB_VECTORS(long, long)
GPUJOB_VECTORS(ulong, unsigned long)
GPUJOB_VECTORS(longlong, long long)
GPUJOB_VECTORS(ulonglong, unsigned long long)
GPUJOB_VECTORS(float, float)
GPUJOB_VECTORS(double, double)

namespace gpujob {

// The type of threadIdx and its kin. It has no constructor, so the compiler believes that a const one stays the same.
struct Coordinates {
  unsigned x, y, z;

  GPUJOB_INLINE operator uint3() const { return uint3(x, y, z); }
};

}  // namespace gpujob

typedef struct { void* ptr; size_t pitch, xsize, ysize; } hipPitchedPtr, cudaPitchedPtr;
typedef struct { size_t width, height, depth; } hipExtent, cudaExtent;

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr dim3(gpujob::Coordinates v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return uint3(x, y, z); }
};
