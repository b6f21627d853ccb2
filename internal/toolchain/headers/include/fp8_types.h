// One vendor's fp8 conversions and types. The including header defines VENDOR(name), which puts the vendor's prefix on a
// name; EXPLICIT, which is `explicit` or nothing; FORMATS(each), which lists the formats; and VENDOR(cvt_double_to_fp8).

typedef unsigned short VENDOR(fp8x2_storage_t);
typedef unsigned VENDOR(fp8x4_storage_t);

#define GPUJOB_NARROWING(one, From, value, two, Pair, low, high)                                                                 \
  template <class = void>                                                                                                        \
  GPUJOB_BOTH unsigned char VENDOR(one)(From x, VENDOR(saturation_t) saturation, VENDOR(fp8_interpretation_t) format) {          \
    return VENDOR(cvt_double_to_fp8)(value, saturation, format);                                                                 \
  }                                                                                                                              \
  GPUJOB_NARROWING_TWO(two, Pair, low, high)
#define GPUJOB_NARROWING_TWO(two, Pair, low, high)                                                                               \
  template <class = void>                                                                                                        \
  GPUJOB_BOTH unsigned short VENDOR(two)(Pair x, VENDOR(saturation_t) saturation, VENDOR(fp8_interpretation_t) format) {         \
    return VENDOR(cvt_double_to_fp8)(low, saturation, format) | VENDOR(cvt_double_to_fp8)(high, saturation, format) << 8;        \
  }
#define GPUJOB_NARROWING_RAW(one, From, two, Pair, widen)                                                                        \
  GPUJOB_NARROWING(one, From, gpujob::fp8::widen(gpujob::bit_cast<unsigned short>(x)), two, Pair,                                \
                   gpujob::fp8::widen(gpujob::bit_cast<unsigned>(x)), gpujob::fp8::widen(gpujob::bit_cast<unsigned>(x) >> 16))
GPUJOB_NARROWING_TWO(cvt_double2_to_fp8x2, double2, x.x, x.y)
GPUJOB_NARROWING(cvt_float_to_fp8, float, x, cvt_float2_to_fp8x2, float2, x.x, x.y)
GPUJOB_NARROWING_RAW(cvt_halfraw_to_fp8, __half_raw, cvt_halfraw2_to_fp8x2, __half2_raw, of_half)
GPUJOB_NARROWING_RAW(cvt_bfloat16raw_to_fp8, __nv_bfloat16_raw, cvt_bfloat16raw2_to_fp8x2, __nv_bfloat162_raw, of_bfloat16)
#undef GPUJOB_NARROWING_RAW
#undef GPUJOB_NARROWING_TWO
#undef GPUJOB_NARROWING

template <class = void> GPUJOB_BOTH __half_raw VENDOR(cvt_fp8_to_halfraw)(unsigned char x, VENDOR(fp8_interpretation_t) format) {
  return gpujob::bit_cast<__half_raw>(__float2half(gpujob::fp8::decode(x, format)));
}
template <class = void> GPUJOB_BOTH __half2_raw VENDOR(cvt_fp8x2_to_halfraw2)(unsigned short x, VENDOR(fp8_interpretation_t) format) {
  return gpujob::bit_cast<__half2_raw>(__floats2half2_rn(gpujob::fp8::decode(x, format), gpujob::fp8::decode(x >> 8, format)));
}

#define GPUJOB_FP8_AS(T) GPUJOB_BOTH EXPLICIT operator T() const { return gpujob::fp8::to_number<T>(at(0)); }
#define GPUJOB_FP8_STORAGE(format, Bits)                                                                             \
 private:                                                                                                            \
  GPUJOB_BOTH static unsigned byte(double x, int n) {                                                                \
    return unsigned(VENDOR(cvt_double_to_fp8)(x, VENDOR(saturation_t)(1), VENDOR(fp8_interpretation_t)(gpujob::fp8::format))) << 8 * n; \
  }                                                                                                                  \
  GPUJOB_BOTH static unsigned bytes(double x, double y, int n) { return byte(x, n) | byte(y, n + 1); }               \
  GPUJOB_BOTH static unsigned bytes(__half2 h, int n) { return bytes(__low2float(h), __high2float(h), n); }          \
  GPUJOB_BOTH static unsigned bytes(__nv_bfloat162 h, int n) { return bytes(__bfloat162float(h.x), __bfloat162float(h.y), n); } \
  GPUJOB_BOTH float at(int n) const { return gpujob::fp8::decode(__x >> 8 * n, gpujob::fp8::format); }               \
                                                                                                                     \
 public:                                                                                                             \
  Bits __x;
#define GPUJOB_FP8_TYPES(format)                                                                                     \
  struct VENDOR(fp8_##format) {                                                                                      \
    GPUJOB_FP8_STORAGE(format, unsigned char)                                                                        \
    VENDOR(fp8_##format)() = default;                                                                                \
    template <class T, class = gpujob::only_if<gpujob::number<T>::any>>                                              \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8_##format)(T x) : __x(byte(double(x), 0)) {}                                      \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8_##format)(float x) : __x(byte(x, 0)) {}                                          \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8_##format)(__half x) : __x(byte(__half2float(x), 0)) {}                           \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8_##format)(__nv_bfloat16 x) : __x(byte(__bfloat162float(x), 0)) {}                \
    GPUJOB_BOTH EXPLICIT operator __half() const { return __float2half(at(0)); }                                     \
    GPUJOB_BOTH EXPLICIT operator __nv_bfloat16() const { return __float2bfloat16(at(0)); }                          \
    GPUJOB_FP8_AS(float) GPUJOB_FP8_AS(double) GPUJOB_FP8_AS(bool) GPUJOB_FP8_AS(char) GPUJOB_FP8_AS(signed char)    \
    GPUJOB_FP8_AS(unsigned char) GPUJOB_FP8_AS(short) GPUJOB_FP8_AS(unsigned short) GPUJOB_FP8_AS(int)               \
    GPUJOB_FP8_AS(unsigned) GPUJOB_FP8_AS(long) GPUJOB_FP8_AS(unsigned long) GPUJOB_FP8_AS(long long)                \
    GPUJOB_FP8_AS(unsigned long long)                                                                                \
  };                                                                                                                 \
  struct VENDOR(fp8x2_##format) {                                                                                    \
    GPUJOB_FP8_STORAGE(format, unsigned short)                                                                       \
    VENDOR(fp8x2_##format)() = default;                                                                              \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8x2_##format)(float2 v) : __x(bytes(v.x, v.y, 0)) {}                               \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8x2_##format)(double2 v) : __x(bytes(v.x, v.y, 0)) {}                              \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8x2_##format)(__half2 v) : __x(bytes(v, 0)) {}                                     \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8x2_##format)(__nv_bfloat162 v) : __x(bytes(v, 0)) {}                              \
    GPUJOB_BOTH EXPLICIT operator __half2() const { return __floats2half2_rn(at(0), at(1)); }                        \
    GPUJOB_BOTH EXPLICIT operator float2() const { return make_float2(at(0), at(1)); }                               \
  };                                                                                                                 \
  struct VENDOR(fp8x4_##format) {                                                                                    \
    GPUJOB_FP8_STORAGE(format, unsigned)                                                                             \
    VENDOR(fp8x4_##format)() = default;                                                                              \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8x4_##format)(float4 v) : __x(bytes(v.x, v.y, 0) | bytes(v.z, v.w, 2)) {}          \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8x4_##format)(double4 v) : __x(bytes(v.x, v.y, 0) | bytes(v.z, v.w, 2)) {}         \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8x4_##format)(__half2 low, __half2 high) : __x(bytes(low, 0) | bytes(high, 2)) {}  \
    GPUJOB_BOTH EXPLICIT VENDOR(fp8x4_##format)(__nv_bfloat162 low, __nv_bfloat162 high) : __x(bytes(low, 0) | bytes(high, 2)) {} \
    GPUJOB_BOTH EXPLICIT operator float4() const { return make_float4(at(0), at(1), at(2), at(3)); }                 \
  };
FORMATS(GPUJOB_FP8_TYPES)
#undef GPUJOB_FP8_TYPES
#undef GPUJOB_FP8_STORAGE
#undef GPUJOB_FP8_AS

#undef VENDOR
#undef EXPLICIT
#undef FORMATS
