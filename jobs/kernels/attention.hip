#include <hip/hip_fp16.h>

// A thread for each query. It goes through the keys once, and rescales its sums whenever the largest score rises.
template <int D>
__global__ void causal_attention(const __half* q, const __half* k, const __half* v, __half* out, int length) {
  const int query = blockIdx.x * blockDim.x + threadIdx.x, head = blockIdx.y * length * D;
  if (query >= length) return;
  float peak = -INFINITY, total = 0, sums[D] = {};
  for (int key = 0; key <= query; ++key) {
    float score = 0;
    for (int d = 0; d < D; ++d) score += __half2float(q[head + query * D + d]) * __half2float(k[head + key * D + d]);
    score *= rsqrtf(D);
    const float new_peak = fmaxf(peak, score), shrink = expf(peak - new_peak), weight = expf(score - new_peak);
    for (int d = 0; d < D; ++d) sums[d] = sums[d] * shrink + weight * __half2float(v[head + key * D + d]);
    total = total * shrink + weight;
    peak = new_peak;
  }
  for (int d = 0; d < D; ++d) out[head + query * D + d] = __float2half(sums[d] / total);
}
