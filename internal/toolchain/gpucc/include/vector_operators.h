// HIP's element-wise operators, for CUDA's plain vector structs. They lose to any that the source defines.
#pragma once

namespace gpujob {

template <class V> struct vector { static constexpr int size = 0; };
template <int N> struct vector_of { static constexpr int size = N; };
#define GPUJOB_VECTORS(name)                            \
  template <> struct vector<name##1> : vector_of<1> {}; \
  template <> struct vector<name##2> : vector_of<2> {}; \
  template <> struct vector<name##3> : vector_of<3> {}; \
  template <> struct vector<name##4> : vector_of<4> {};
GPUJOB_VECTORS(int)
GPUJOB_VECTORS(uint)
GPUJOB_VECTORS(float)
GPUJOB_VECTORS(double)
#ifndef __HIP__  // there, only those above are ever plain structs
GPUJOB_VECTORS(char)
GPUJOB_VECTORS(uchar)
GPUJOB_VECTORS(short)
GPUJOB_VECTORS(ushort)
GPUJOB_VECTORS(long)
GPUJOB_VECTORS(ulong)
GPUJOB_VECTORS(longlong)
GPUJOB_VECTORS(ulonglong)
#endif
#undef GPUJOB_VECTORS

// A number is the same in every lane.
template <class S> GPUJOB_BOTH only_if<number<S>::any, S> lane(S s, int) { return s; }
template <class V> GPUJOB_BOTH auto lane(const V& v, int n) -> decltype(v.x) { return ((const decltype(v.x)*)&v)[n]; }

// The vector type of an operation on A and B, where one is a vector and the other a number or as long a vector.
template <class A, class B, bool = (vector<A>::size > 0)>
struct mixed : only<number<B>::any || vector<A>::size == vector<B>::size, A> {};
template <class A, class B> struct mixed<A, B, false> : only<number<A>::any && (vector<B>::size > 0), B> {};

template <class V, class Lane> GPUJOB_BOTH V by_lanes(Lane at) {
  V v;
  for (int n = 0; n < vector<V>::size; ++n) ((decltype(v.x)*)&v)[n] = at(n);
  return v;
}

namespace operators {

#define GPUJOB_BINARY(op)                                                                                               \
  template <class A, class B, class V = typename mixed<A, B>::type> GPUJOB_BOTH V operator op(const A& a, const B& b) { \
    using T = decltype(V::x);                                                                                           \
    return by_lanes<V>([&](int n) { return T(lane(a, n)) op T(lane(b, n)); });                                          \
  }                                                                                                                     \
  template <class A, class B, class = only_if<(vector<A>::size > 0), typename mixed<A, B>::type>>                       \
  GPUJOB_BOTH A& operator op##=(A& a, const B& b) {                                                                     \
    return a = operators::operator op(a, b);                                                                            \
  }
GPUJOB_BINARY(+)
GPUJOB_BINARY(-)
GPUJOB_BINARY(*)
GPUJOB_BINARY(/)
GPUJOB_BINARY(%)
GPUJOB_BINARY(&)
GPUJOB_BINARY(|)
GPUJOB_BINARY(^)
GPUJOB_BINARY(<<)
GPUJOB_BINARY(>>)
#undef GPUJOB_BINARY

#define GPUJOB_UNARY(op)                                                                     \
  template <class V> GPUJOB_BOTH only_if<(vector<V>::size > 0), V> operator op(const V& v) { \
    return by_lanes<V>([&](int n) { return op lane(v, n); });                                \
  }
GPUJOB_UNARY(+)
GPUJOB_UNARY(-)
GPUJOB_UNARY(~)
#undef GPUJOB_UNARY

template <class V> GPUJOB_BOTH only_if<(vector<V>::size > 0), V&> operator++(V& v) { return v += 1; }
template <class V> GPUJOB_BOTH only_if<(vector<V>::size > 0), V&> operator--(V& v) { return v -= 1; }

template <class A, class B, class V = typename mixed<A, B>::type> GPUJOB_BOTH bool operator==(const A& a, const B& b) {
  for (int n = 0; n < vector<V>::size; ++n)
    if (lane(a, n) != lane(b, n)) return false;
  return true;
}
template <class A, class B, class = typename mixed<A, B>::type> GPUJOB_BOTH bool operator!=(const A& a, const B& b) {
  return !operators::operator==(a, b);
}

}  // namespace operators
}  // namespace gpujob

// These declarations let argument-dependent lookup find the operators from any namespace.
using gpujob::operators::operator+; using gpujob::operators::operator+=;
using gpujob::operators::operator-; using gpujob::operators::operator-=;
using gpujob::operators::operator*; using gpujob::operators::operator*=;
using gpujob::operators::operator/; using gpujob::operators::operator/=;
using gpujob::operators::operator%; using gpujob::operators::operator%=;
using gpujob::operators::operator&; using gpujob::operators::operator&=;
using gpujob::operators::operator|; using gpujob::operators::operator|=;
using gpujob::operators::operator^; using gpujob::operators::operator^=;
using gpujob::operators::operator<<; using gpujob::operators::operator<<=;
using gpujob::operators::operator>>; using gpujob::operators::operator>>=;
using gpujob::operators::operator++; using gpujob::operators::operator--; using gpujob::operators::operator~;
using gpujob::operators::operator==; using gpujob::operators::operator!=;
