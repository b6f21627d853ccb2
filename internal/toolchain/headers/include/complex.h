// cuComplex.h and hip_complex.h.
#pragma once
#define CU_COMPLEX_H_  // the vendors' libraries include their own, which would define all this again

#define GPUJOB_COMPLEX_FUNCTION template <class = void> GPUJOB_BOTH
#define GPUJOB_COMPLEX(C, T, f) \
  GPUJOB_COMPLEX_FUNCTION C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); } \
  GPUJOB_COMPLEX_FUNCTION T cuCreal##f(C z) { return z.x; } \
  GPUJOB_COMPLEX_FUNCTION T cuCimag##f(C z) { return z.y; } \
  GPUJOB_COMPLEX_FUNCTION T cuCabs##f(C z) { return hypot##f(z.x, z.y); } \
  GPUJOB_COMPLEX_FUNCTION T cuCsqabs##f(C z) { return z.x * z.x + z.y * z.y; } \
  GPUJOB_COMPLEX_FUNCTION C cuConj##f(C z) { return make_##C(z.x, -z.y); } \
  GPUJOB_COMPLEX_FUNCTION C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); } \
  GPUJOB_COMPLEX_FUNCTION C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); } \
  GPUJOB_COMPLEX_FUNCTION C cuCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  GPUJOB_COMPLEX_FUNCTION C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  GPUJOB_COMPLEX_FUNCTION C cuCdiv##f(C a, C b) { \
    const T scale = 1 / (fabs##f(b.x) + fabs##f(b.y)); /* keeps the squares in range */ \
    const C divisor = make_##C(b.x * scale, b.y * scale); \
    const C product = cuCmul##f(make_##C(a.x * scale, a.y * scale), cuConj##f(divisor)); \
    return make_##C(product.x / cuCsqabs##f(divisor), product.y / cuCsqabs##f(divisor)); \
  }
typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;
GPUJOB_COMPLEX(cuFloatComplex, float, f)
GPUJOB_COMPLEX(cuDoubleComplex, double, )
#undef GPUJOB_COMPLEX

GPUJOB_COMPLEX_FUNCTION cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
GPUJOB_COMPLEX_FUNCTION cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_double2(z.x, z.y); }
GPUJOB_COMPLEX_FUNCTION cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return make_float2(z.x, z.y); }

// Macros, since some hipRTCs have these names built in and others do not.
#define hipComplex cuComplex
#define hipFloatComplex cuFloatComplex
#define hipDoubleComplex cuDoubleComplex
#define hipComplexFloatToDouble cuComplexFloatToDouble
#define hipComplexDoubleToFloat cuComplexDoubleToFloat
#define hipCreal cuCreal
#define hipCrealf cuCrealf
#define hipCimag cuCimag
#define hipCimagf cuCimagf
#define hipCabs cuCabs
#define hipCabsf cuCabsf
#define hipCsqabs cuCsqabs
#define hipCsqabsf cuCsqabsf
#define hipConj cuConj
#define hipConjf cuConjf
#define hipCadd cuCadd
#define hipCaddf cuCaddf
#define hipCsub cuCsub
#define hipCsubf cuCsubf
#define hipCmul cuCmul
#define hipCmulf cuCmulf
#define hipCfma cuCfma
#define hipCfmaf cuCfmaf
#define hipCdiv cuCdiv
#define hipCdivf cuCdivf
#define make_hipComplex make_cuComplex
#define make_hipFloatComplex make_cuFloatComplex
#define make_hipDoubleComplex make_cuDoubleComplex
