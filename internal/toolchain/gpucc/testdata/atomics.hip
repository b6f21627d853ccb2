// HIP's scoped atomics, and the plain ones that only one vendor has.
template <class T> __device__ void check_scoped() {
  constexpr int scope = __HIP_MEMORY_SCOPE_WORKGROUP;
  __shared__ T sum, least, most;
  if (threadIdx.x == 0) sum = 3, least = 100, most = 0;
  __syncthreads();
  __hip_atomic_fetch_add(&sum, T(3), __ATOMIC_RELAXED, scope);
  __hip_atomic_fetch_sub(&sum, T(2), __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
  __syncthreads();
  assert(__hip_atomic_load(&sum, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM) == T(3 + blockDim.x));
  if (threadIdx.x == 0) {
    T expected = 7;
    assert(!__hip_atomic_compare_exchange_strong(&least, &expected, T(1), __ATOMIC_SEQ_CST, __ATOMIC_RELAXED, scope) && expected == 100);
    while (!__hip_atomic_compare_exchange_weak(&least, &expected, T(1), __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope)) {}
    __hip_atomic_store(&most, T(9), __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WAVEFRONT);
    assert(least == 1 && __hip_atomic_exchange(&most, T(4), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SINGLETHREAD) == 9 && most == 4);
  }
}

__device__ int scoped_bits[5] = {-1, 0, 0, 1000, -1000}, scoped_flag, scoped_message;
__device__ float4 vector_sum;
__device__ float real_least = 5;
__device__ unsigned short short_word[2] = {1, 2};

__global__ void check_atomics(int two) {
#if !defined(__HIP__) || __clang_major__ > 15  // whose back end has no atomic on a short in shared memory
  check_scoped<unsigned short>();
#endif
  check_scoped<int>(), check_scoped<unsigned long long>(), check_scoped<float>(), check_scoped<double>();

  const int n = threadIdx.x;
  constexpr int agent = __HIP_MEMORY_SCOPE_AGENT;
  __hip_atomic_fetch_and(scoped_bits, ~(1 << n % 4), __ATOMIC_RELAXED, agent);
  __hip_atomic_fetch_or(scoped_bits + 1, 1 << n % 4, __ATOMIC_RELAXED, agent);
  __hip_atomic_fetch_xor(scoped_bits + 2, n + 1, __ATOMIC_RELAXED, agent);
  __hip_atomic_fetch_min(scoped_bits + 3, n - two, __ATOMIC_RELAXED, agent);
  __hip_atomic_fetch_max(scoped_bits + 4, n - two, __ATOMIC_RELAXED, agent);
  atomicAdd(&vector_sum, make_float4(1, 2, 3, 4));
  atomicMin(&real_least, float(n - two));
  if (n == 0) assert(atomicCAS(short_word + 1, (unsigned short)2, (unsigned short)7) == 2);

  // The first warp waits for the last.
  if (n == 127) scoped_message = 42, __hip_atomic_store(&scoped_flag, 1, __ATOMIC_RELEASE, agent);
  if (n == 0) {
    while (!__hip_atomic_load(&scoped_flag, __ATOMIC_ACQUIRE, agent)) {}
    assert(scoped_message == 42);
  }
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  __syncthreads();
  assert(scoped_bits[0] == -16 && scoped_bits[1] == 15 && scoped_bits[2] == 128 && scoped_bits[3] == -2 && scoped_bits[4] == 125);
  assert(vector_sum.x == 128 && vector_sum.w == 512 && real_least == -2 && short_word[0] == 1 && short_word[1] == 7);
}
