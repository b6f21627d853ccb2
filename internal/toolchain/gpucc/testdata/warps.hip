struct Triple { float a, b, c; };

__global__ void check_warps(int two) {
  const int lane = threadIdx.x % warpSize;
  const unsigned long long everyone = ~0ULL >> (64 - warpSize);
  int total = 0;
  for (int n = lane; n < warpSize + 5; n += warpSize) total += two;  // the lanes part, and must meet again
  for (int d = warpSize / 2; d > 0; d /= 2) total += __shfl_xor(total, d);
  assert(total == 2 * (warpSize + 5));
  assert(__shfl(lane * 1.5, 3) == 4.5 && __shfl_sync(0xffffffff, 1LL << (lane + 1) % 60, 39 % warpSize) > 0);
  assert(__shfl_down(lane, 1, 8) == (lane % 8 == 7 ? lane : lane + 1));
  assert(__shfl_up_sync(0xffffffff, lane, 2) == (lane < 2 ? lane : lane - 2));
  assert(__ballot(1) == everyone && __ballot_sync(0xffffffff, lane == two) == 4 && __activemask() == everyone);
  assert(__any(lane == 1) && !__all(lane == 1) && __any_sync(~0U, lane == 1) && __all_sync(~0U, two));
  assert(__lane_id() == lane && __popcll(__match_any_sync(0xffffffff, lane / 4)) == 4);
  assert(__reduce_add_sync(0xffffffff, two) == 2 * warpSize && __reduce_max_sync(0xffffffff, lane) == warpSize - 1);
  if (lane < 3) assert(__ballot(1) == 7);
  __syncwarp();
}
