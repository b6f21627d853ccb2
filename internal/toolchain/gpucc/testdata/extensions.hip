#include <cstddef>
#include <cstdint>
#include <type_traits>

// What nvcc and hipcc take from the host's compiler, and so what programs rely on.

#define SMALLER(a, b) ({ __typeof__(a) first = (a); __typeof__(b) second = (b); first < second ? first : second; })
#define SUM_TO(n)                                   \
  ({                                                \
    int sum = 0;                                    \
    for (int i = 1; i <= (n); ++i) { sum += i; }    \
    ({ int twice = 2 * sum; twice; }) / 2 /* ; */ ; \
  })

struct Range { int low, step, high; };

__device__ int width(unsigned long* wide) { return 1; }
__device__ int width(unsigned long long* wide) { return 2; }

static_assert(offsetof(Range, high) == 8, "");
static_assert(std::is_same_v<std::int64_t, long> && std::is_same_v<uintptr_t, size_t>, "");
static_assert(std::is_same_v<decltype(UINT64_MAX + INT64_C(1)), uint64_t> && INT64_MIN < 0, "");

__global__ void check_extensions(int two) {
  int calls = 0;
  const int values[2] = {5, 1};
  const int least = SMALLER(values[calls++], two + 0.5f) * 2;
  register int total = SUM_TO(two * 2);
  assert(least == 5 && calls == 1 && total == 10);
  const Range range = {.low = two, .high = ({ calls++; Range{1, 2, 3}.high; })};
  assert(range.low == 2 && range.step == 0 && range.high == 3 && calls == 2);

  const Range literal = (Range){two, 3, 4};
  const cudaPitchedPtr rows = {nullptr, 64, 8, 2};
  assert(literal.step == 3 && rows.pitch == 64 && sizeof(hipExtent) == 24 && __ffsll(uint64_t(two) << 40) == 42);

  __const__ unsigned bits = 0x0c00 * two;
  __asm__ __volatile__("" ::: "memory");
  assert(bits == 0x1800 && __builtin_inff() > __FLT_MAX__);
#if !defined(__CUDA_ARCH__) || defined(__CUDACC_RTC__)  // nvcc has some of these only for the host
  assert(__builtin_clz(bits) == 19 && __builtin_ctz(bits) == 11 && __builtin_ctzll(1ULL << 20 * two) == 40);
  assert(__builtin_popcount(bits) == 2 && __builtin_bswap32(bits) == 0x180000);
#endif

  __shared__ uint64_t count;
  if (threadIdx.x == 0) count = UINT64_C(1) << 40;
  __syncthreads();
  atomicAdd(&count, two);
  __syncthreads();
  assert(width(&count) == 1 && count == (1ULL << 40) + 2 * blockDim.x && __shfl_xor(count, 1) == count);
}
