# Two jobs with one kernel: the speed of the matrix cores, and a sustained load.
#
# Every warp multiplies the same two pairs of 16 x 16 matrices, over and over. They hold small whole numbers, so each sum is
# exact in any order, and the host knows it.
x-params: &params
  # The instructions that multiply.
  CORES: {"sm_[56]?": NONE, cuda: MMA, gfx908: MFMA, gfx90a: MFMA, "gfx9[45]?": MFMA, "gfx11*": WMMA, "gfx120?": WMMA_12, "*": NONE}
  # The peak in f16, as operations of one compute unit in one cycle. Where models of one architecture differ, it is the slowest's.
  PEAK_PER_CYCLE:
    "sm_[56]?": 128
    sm_70: 1024
    sm_75: 128
    sm_80: 2048
    sm_90: "device.compute_units > 78 ? 4096 : 1024" # the H20 has 78
    sm_100: 4096
    cuda: 512
    gfx908: 1024
    gfx90a: 1024
    "gfx9[45]?": 2048
    "gfx11*": 512
    "gfx120?": 1024
    "*": 128
  UNITS: {cpu: 1, gpu: device.compute_units}
  BLOCKS: 2 * UNITS
  THREADS: {cpu: 64, gpu: 256}
  LANES: device.warp_size
  WARPS: BLOCKS * THREADS / LANES
  STEPS: {cpu: 2, gpu: 256} # products in each sum, which must stay below 2^24
  SCRAMBLE: 0x9E3779B97F4A7C15

x-buffers: &buffers
  A: {type: f16, shape: [2, 16, 16], init: "randint(-15, 16)"}
  B: {type: f16, shape: [2, 16, 16], init: "randint(-15, 16)"} # by columns
  totals: {type: i32, shape: [WARPS, 2, 2, 16, 16]}

x-multiply: &multiply {kernel: multiply, grid: BLOCKS, block: THREADS, args: [A, B, STEPS, REPEATS, totals]}

x-totals: &totals
  equals: i32(REPEATS * STEPS * i64(sum(A[i1][row][k] * B[i2][col][k] for k in range(16))) + REPEATS * (REPEATS - 1) / 2)
  explain: warp {i0} got a matrix product wrong

x-modules: &modules
  products:
    defines: {CORES: $CORES, LANES: $LANES}
    code: |
      #include <hip/hip_fp16.h>

      #define NONE 0
      #define MMA 1
      #define MFMA 2
      #define WMMA 3
      #define WMMA_12 4

      using u64 = unsigned long long;
      constexpr int OWN = 256 / LANES; // a lane's elements of a product

      // Each kind of core has a lane's part of the two factors, a way to add their product to the lane's sums, and a way to
      // store its totals. A product is made in SLICES parts.
      #if CORES == MMA
      constexpr int SLICES = 1;
      using Sums = float[OWN];
      #define EIGHT(how, x) how(x[0]), how(x[1]), how(x[2]), how(x[3]), how(x[4]), how(x[5]), how(x[6]), how(x[7])
      #define FIRST_EIGHT "{%0, %1, %2, %3, %4, %5, %6, %7}"
      struct Factors {
        unsigned a[8], b[8];
        __device__ void load(const __half* A, const __half* B, int) {
          asm("wmma.load.a.sync.aligned.row.m16n16k16.f16 " FIRST_EIGHT ", [%8], 16;" : EIGHT("=r", a) : "l"(A));
          asm("wmma.load.b.sync.aligned.col.m16n16k16.f16 " FIRST_EIGHT ", [%8], 16;" : EIGHT("=r", b) : "l"(B));
        }
      };
      __device__ void add_product(Sums& sums, const Factors& left, const Factors& right) {
        asm volatile("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 " FIRST_EIGHT
                     ", {%8, %9, %10, %11, %12, %13, %14, %15}, {%16, %17, %18, %19, %20, %21, %22, %23}, " FIRST_EIGHT ";"
                     : EIGHT("+f", sums) : EIGHT("r", left.a), EIGHT("r", right.b));
      }
      __device__ void store(int* tile, const unsigned (&totals)[OWN]) {
        float bits[OWN];
        for (int e = 0; e < OWN; e++) bits[e] = __uint_as_float(totals[e]);
        asm volatile("wmma.store.d.sync.aligned.row.m16n16k16.f32 [%8], " FIRST_EIGHT ", 16;" : : EIGHT("f", bits), "l"(tile) : "memory");
      }
      #else
      // A lane has part of one column of the product. Its element e lies in this row.
      __device__ int row_of(int e) {
        int group = threadIdx.x % LANES / 16;
        return CORES == WMMA ? e * (LANES / 16) + group : group * OWN + e;
      }
      __device__ void store(int* tile, const unsigned (&totals)[OWN]) {
        for (int e = 0; e < OWN; e++) tile[16 * row_of(e) + threadIdx.x % 16] = totals[e];
      }
      #endif

      #if CORES == NONE
      constexpr int SLICES = 16;
      using Sums = float[OWN];
      struct Factors {
        float a[OWN], b;
        __device__ void load(const __half* A, const __half* B, int k) {
          for (int e = 0; e < OWN; e++) a[e] = __half2float(A[16 * row_of(e) + k]);
          b = __half2float(B[16 * (threadIdx.x % 16) + k]);
        }
      };
      __device__ void add_product(Sums& sums, const Factors& left, const Factors& right) {
        for (int e = 0; e < OWN; e++) sums[e] = fmaf(left.a[e], right.b, sums[e]);
      }
      #elif CORES != MMA
      constexpr int SLICES = 1, HALVES = CORES == WMMA ? 16 : OWN;
      typedef float Sums __attribute__((ext_vector_type(OWN)));
      typedef _Float16 Halves __attribute__((ext_vector_type(HALVES)));
      struct Factors {
        Halves a, b;
        __device__ void load(const __half* A, const __half* B, int) {
          int part = (16 * (threadIdx.x % 16) + threadIdx.x % LANES / 16 * HALVES % 16) / HALVES;
          a = reinterpret_cast<const Halves*>(A)[part];
          b = reinterpret_cast<const Halves*>(B)[part];
        }
      };
      __device__ void add_product(Sums& sums, const Factors& left, const Factors& right) {
      #if CORES == MFMA
        sums = __builtin_amdgcn_mfma_f32_16x16x16f16(left.a, right.b, sums, 0, 0, 0);
      #elif CORES == WMMA
        sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(left.a, right.b, sums);
      #else
        sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(left.a, right.b, sums);
      #endif
      }
      #endif

      // Each repeat's sums begin at its number, so that no compiler can reuse them, and all go into the totals.
      __global__ void __launch_bounds__(256) multiply(const __half* A, const __half* B, int steps, int repeats, int* totals) {
        unsigned own[4][OWN] = {};
        for (int repeat = 0; repeat < repeats; repeat++) {
          Sums sums[4];
          for (int t = 0; t < 4; t++) for (int e = 0; e < OWN; e++) sums[t][e] = repeat;
          for (int slice = 0; slice < SLICES; slice++) {
            Factors factors[2];
            for (int n = 0; n < 2; n++) factors[n].load(A + 256 * n, B + 256 * n, slice);
            for (int step = 0; step < steps; step++) {
              #pragma unroll
              for (int t = 0; t < 4; t++) add_product(sums[t], factors[t / 2], factors[t % 2]);
            }
          }
          for (int t = 0; t < 4; t++) for (int e = 0; e < OWN; e++) own[t][e] += __float2int_rn(sums[t][e]);
        }
        int warp = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
        #pragma unroll
        for (int t = 0; t < 4; t++) store(totals + 256 * (4 * warp + t), own[t]);
      }

      // Each thread adds up its column of the words, many times over.
      __global__ void add_up(const volatile u64* words, int rows, int rounds, u64 start, u64* sums) {
        u64 column = blockIdx.x * blockDim.x + threadIdx.x, columns = gridDim.x * blockDim.x, sum = start;
        for (int round = 0; round < rounds; round++) {
          #pragma unroll 8
          for (int row = 0; row < rows; row++) sum += words[row * columns + column];
        }
        sums[column] = sum;
      }
---
# One kernel for all GPUs does not reach their peak, so the least share is low. Twins show a smaller loss.
name: matrix_cores
tags: [level1, level2, level3]
requires: {device: ["sm_[7-9]?", "sm_1??", gfx908, gfx90a, "gfx9[45]?", "gfx11*", "gfx120?"]}
health: {max_corrected_errors: 0, wrong_result: machine}
params:
  <<: *params
  REPEATS: max(1, PEAK_PER_CYCLE / 32) # a few milliseconds
  LEAST_MATRIX_SHARE: 0.3
  LEAST_FLOPS: max(1, i64(LEAST_MATRIX_SHARE * PEAK_PER_CYCLE * device.compute_units * device.clock_rate))
buffers: *buffers
modules: *modules
steps:
  - name: f16 products
    launch:
      <<: *multiply
      bench: {flops: WARPS * 4 * REPEATS * STEPS * 2 * 16 * 16 * 16, min_flops: "${LEAST_FLOPS}FLOP/s"}
    verify: {totals: *totals}
---
# Keeps the matrix cores, or else the vector units, and the memory busy together. A pass takes the GPU about half a second,
# and the host a few milliseconds to check, and has new matrices.
name: sustained_load
tags: [level2, level3]
health: {max_temperature: MAX_TEMPERATURE, max_corrected_errors: 0, throttled: $MAY_THROTTLE, wrong_result: machine}
params:
  <<: *params
  LEVEL: 0 # a short trial, unless `gpujob diagnose` sets it
  SECONDS: {cpu: 0.4, gpu: "LEVEL >= 2 ? 160 : 4"} # of the whole diagnosis
  OWN_SECONDS: max(SECONDS * 3 / 4.0, 0.001)
  MAX_TEMPERATURE: {hip: 100, "*": 90} # AMD's sensor is at the chip's hottest spot
  MAY_THROTTLE: false
  REPEATS: {cpu: 3, gpu: 4 * PEAK_PER_CYCLE}
  COLUMNS: BLOCKS * THREADS
  ROWS: {cpu: 4, gpu: "min(1 << 30, device.free_memory / 4) / (8 * COLUMNS)"}
  ROUNDS: {cpu: 2, gpu: 4 * UNITS}
buffers:
  <<: *buffers
  words: {type: u64, count: ROWS * COLUMNS, init: i * SCRAMBLE}
  sums: {type: u64, count: COLUMNS}
modules: *modules
steps:
  - name: load
    for: pass in range(1 << 40)
    during: ${OWN_SECONDS}s
    steps:
      - write: {A: "randint(-15, 16)", B: "randint(-15, 16)"}
      - together:
          - {stream: cores, launch: *multiply}
          - {stream: memory, launch: {kernel: add_up, grid: BLOCKS, block: THREADS, args: [words, ROWS, ROUNDS, pass, sums]}}
        verify:
          totals: *totals
          sums:
            equals: pass + ROUNDS * SCRAMBLE * (ROWS * i + COLUMNS * (ROWS * (ROWS - 1) / 2))
            explain: thread {i} read a wrong word from memory
