#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <math.h>
#include <stdint.h>
#include <type_traits>

using namespace std;

enum class Colour : unsigned char { red };
struct Padded { char c; double d; };

static_assert(sizeof(uint8_t) == 1 && sizeof(std::int16_t) == 2 && sizeof(uint64_t) == 8 && sizeof(uintptr_t) == 8, "");
static_assert(numeric_limits<int>::min() == INT_MIN && numeric_limits<int>::max() == INT32_MAX, "");
static_assert(numeric_limits<int8_t>::lowest() == -128 && numeric_limits<uint16_t>::max() == 65535, "");
static_assert(numeric_limits<uint64_t>::max() == UINT64_MAX && numeric_limits<long long>::min() == LLONG_MIN, "");
static_assert(numeric_limits<unsigned>::min() == 0 && numeric_limits<bool>::max() && numeric_limits<int>::digits10 == 9, "");
static_assert(numeric_limits<float>::lowest() == -FLT_MAX && numeric_limits<double>::epsilon() == 0x1p-52, "");
static_assert(numeric_limits<float>::min() == 0x1p-126f && DBL_MIN == 0x1p-1022 && FLT_MAX == 0x1.fffffep127f, "");
static_assert(numeric_limits<float>::infinity() > FLT_MAX && NAN != NAN, "");
static_assert(is_integral_v<const long> && is_floating_point<float>::value && !is_arithmetic_v<int*>, "");
static_assert(is_signed_v<float> && is_unsigned_v<bool> && !is_signed_v<Padded> && !is_unsigned_v<int>, "");
static_assert(is_same_v<make_unsigned_t<long>, unsigned long> && is_same_v<make_signed_t<unsigned long long>, long long>, "");
static_assert(is_same_v<decay_t<const int (&)[3]>, const int*> && is_same_v<common_type_t<char, float, int>, float>, "");
static_assert(is_same_v<underlying_type_t<Colour>, unsigned char> && is_pointer_v<int* const> && !is_pointer_v<const int>, "");
struct Counted { __host__ __device__ Counted() {} __host__ __device__ ~Counted() {} Counted& operator=(const Counted&) = delete; };
static_assert(is_trivially_constructible_v<Padded> && is_default_constructible_v<Counted> && !is_trivially_default_constructible_v<Counted>, "");
static_assert(is_trivially_move_assignable_v<Padded> && !is_copy_assignable_v<Counted> && !is_assignable_v<int, int>, "");
static_assert(is_nothrow_copy_constructible_v<Padded> && !is_nothrow_constructible_v<Counted> && is_constructible_v<float, int>, "");
static_assert(is_trivially_destructible_v<Padded[2]> && is_destructible_v<Counted> && !is_trivially_destructible_v<Counted>, "");
static_assert(is_aggregate_v<Padded> && !is_aggregate_v<Counted> && is_object_v<int*> && !is_compound_v<int> && !is_polymorphic_v<Padded>, "");
static_assert(std::min(3, 2) == 2 && std::max({1, 5, 2}) == 5 && std::clamp(9, 0, 4) == 4, "");

__global__ void check_standard(int two) {
  const size_t wide = 3;
  const float x = two;
  int small[4] = {0, 1, 2, 3};
  assert(small[min(two, wide)] == 2 && max(x, 2.5) == 2.5 && min(x, 1) == 1 && min(two, 7u) == 2);
  assert(sqrt(two * two) == 2 && fmax(x, 3.0) == 3 && std::abs(-x) == 2);
#if !defined(__CUDACC_RTC__) || __CUDACC_VER_MAJOR__ * 10 + __CUDACC_VER_MINOR__ > 120  // an older NVRTC cannot link these
  assert(std::pow(two, 3) > 7.9 && pow(x, 2) > 3.9f);
#endif
  static_assert(is_same_v<decltype(std::sqrt(x)), float> && is_same_v<decltype(std::floor(two)), double>, "");
  assert(std::isnan(NAN) && isinf(INFINITY) && std::isfinite(M_PI) && std::isnormal(x) && !std::signbit(x));
  assert(hipThreadIdx_x == threadIdx.x && hipGridDim_z == 1);
  if (two != 2) printf("two is %d\n", two);
}
