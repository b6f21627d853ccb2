// CUDA's arithmetic with a rounding direction. Each takes the nearest result and moves it by the sign of its exact
// error, which holds wherever that error is not itself too small to represent.
#pragma once

namespace gpujob {

enum class toward { down, up, zero };

// error has the sign of the exact result less near.
template <toward To, class T> __device__ inline T directed(T near, T error, bool finite_inputs) {
  if (isinf(near)) error = finite_inputs ? -near : 0;
  const bool down = To == toward::down || (To == toward::zero && near > 0);
  const bool up = To == toward::up || (To == toward::zero && near < 0);
  return (down && error < 0) || (up && error > 0) ? nextafter(near, copysign(T(__builtin_inf()), error)) : near;
}

template <toward To, class T> __device__ inline T add(T a, T b) {
#pragma clang fp contract(off)
  const T sum = a + b, taken = sum - a;
  if (To == toward::down && sum == 0) return -(-a - b);
  return directed<To>(sum, (a - (sum - taken)) + (b - taken), isfinite(a) && isfinite(b));
}
template <toward To, class T> __device__ inline T multiply(T a, T b) {
#pragma clang fp contract(off)
  return directed<To>(a * b, fma(a, b, -(a * b)), isfinite(a) && isfinite(b));
}
template <toward To, class T> __device__ inline T divide(T a, T b) {
  return directed<To>(a / b, fma(-(a / b), b, a) * copysign(T(1), b), isfinite(a) && b != 0);
}
template <toward To, class T> __device__ inline T root(T a) {
  const T near = T(sqrt(double(a)));
  return directed<To>(near, fma(-near, near, a), false);
}

}  // namespace gpujob

#define GPUJOB_DIRECTED(f, T, suffix, To)                                                               \
  GPUJOB_FALLBACK T __##f##add##suffix(gpujob::loose<T> a, gpujob::loose<T> b) { return gpujob::add<gpujob::toward::To, T>(a, b); }      \
  GPUJOB_FALLBACK T __##f##sub##suffix(gpujob::loose<T> a, gpujob::loose<T> b) { return gpujob::add<gpujob::toward::To, T>(a, -b); }     \
  GPUJOB_FALLBACK T __##f##mul##suffix(gpujob::loose<T> a, gpujob::loose<T> b) { return gpujob::multiply<gpujob::toward::To, T>(a, b); } \
  GPUJOB_FALLBACK T __##f##div##suffix(gpujob::loose<T> a, gpujob::loose<T> b) { return gpujob::divide<gpujob::toward::To, T>(a, b); }   \
  GPUJOB_FALLBACK T __##f##rcp##suffix(gpujob::loose<T> a) { return gpujob::divide<gpujob::toward::To, T>(T(1), a); }     \
  GPUJOB_FALLBACK T __##f##sqrt##suffix(gpujob::loose<T> a) { return gpujob::root<gpujob::toward::To, T>(a); }
GPUJOB_DIRECTED(f, float, _rd, down)
GPUJOB_DIRECTED(f, float, _ru, up)
GPUJOB_DIRECTED(f, float, _rz, zero)
GPUJOB_DIRECTED(d, double, _rd, down)
GPUJOB_DIRECTED(d, double, _ru, up)
GPUJOB_DIRECTED(d, double, _rz, zero)
#undef GPUJOB_DIRECTED
