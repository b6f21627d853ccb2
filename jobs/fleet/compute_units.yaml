# Every block does the same exact arithmetic, and says which compute unit it ran on. The host does that arithmetic too.
# The numbers change with each pass, and go through shared memory.
tags: [level1, level2, level3]
health: {max_corrected_errors: 0, wrong_result: machine}

params:
  LEVEL: 0 # a short trial, unless `gpujob diagnose` sets it
  SECONDS: {cpu: 0.4, gpu: "LEVEL >= 2 ? 160 : 4"} # of the whole diagnosis
  OWN_SECONDS: max(SECONDS / 16.0, 0.001)
  THREADS: {cpu: 64, gpu: 256}
  TERMS: {cpu: 1 << 8, gpu: 1 << 18} # for each block
  UNITS: {cpu: 4, gpu: device.compute_units}
  BLOCKS_PER_UNIT: {cpu: 4, gpu: 128} # more than a unit holds at once, so that every unit gets some
  SCRAMBLE: 0x9E3779B97F4A7C15
  # The id that unit() gives, in the vendor's words.
  UNIT:
    cuda: "SM {unit}"
    gfx9*: "CU {unit & 15} of shader array {unit >> 4 & 1}, shader engine {unit >> 5 & 7}, XCC {unit >> 8}"
    hip: "WGP {unit & 15} of shader array {unit >> 4 & 1}, shader engine {unit >> 5 & 7}"
    cpu: "unit {unit}"

types:
  answer: {unit: u64, integers: u64, floats: u64, doubles: u64}

buffers:
  answers: {type: answer, count: UNITS * BLOCKS_PER_UNIT}
  took_part: {type: u32, count: 4096, init: 0} # by id

modules:
  arithmetic:
    defines: {THREADS: $THREADS, UNITS: $UNITS}
    code: |
      using u64 = unsigned long long;
      struct answer { u64 unit, integers, floats, doubles; };

      // Some bits of one of an AMD GPU's hardware registers.
      #define FIELD(id, first, count) __builtin_amdgcn_s_getreg((count - 1) << 11 | first << 6 | id)

      __device__ unsigned unit() {
      #if defined(__GPUJOB_CPU__)
        return blockIdx.x % UNITS;
      #elif !defined(__AMDGCN__)
        unsigned id;
        asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
        return id;
      #elif defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
        return FIELD(20, 0, 4) << 8 | FIELD(4, 8, 7); // XCC_ID, and HW_ID
      #elif defined(__gfx908__) || defined(__gfx90a__)
        return FIELD(4, 8, 8);
      #elif defined(__gfx900__) || defined(__gfx906__) || defined(__GFX9__)
        return FIELD(4, 8, 7);
      #else
        return FIELD(23, 18, 3) << 5 | FIELD(23, 16, 1) << 4 | FIELD(23, 10, 4); // HW_ID1
      #endif
      }

      __global__ void calculate(u64 first, unsigned terms, u64 scramble, answer* answers, unsigned* took_part) {
        answer own = {unit(), 0, 0, 0};
        for (unsigned k = threadIdx.x; k < terms; k += THREADS) {
          u64 x = (first + k) * scramble, y = (x ^ x >> 29) * scramble;
          own.integers += y;
          own.floats += __float_as_uint(fmaf(float(unsigned(x >> 40)), float(unsigned(y >> 40)), float(unsigned(y) >> 8)));
          own.doubles += __double_as_longlong(fma(double(x >> 11), double(y >> 11), double(unsigned(y))));
        }
        __shared__ answer threads[THREADS];
        threads[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x != 0) return;
        for (int t = 1; t < THREADS; t++) {
          own.integers += threads[t].integers;
          own.floats += threads[t].floats;
          own.doubles += threads[t].doubles;
        }
        answers[blockIdx.x] = own;
        took_part[own.unit] = 1;
      }

steps:
  - name: the same arithmetic on every unit
    for: pass in range(1 << 40)
    during: ${OWN_SECONDS}s
    let:
      x: (pass * TERMS + k) * SCRAMBLE
      y: (x ^ x >> 29) * SCRAMBLE
      unit: actual[i].unit
    steps:
      - launch: {kernel: calculate, grid: len(answers), block: THREADS, args: [pass * TERMS, TERMS, SCRAMBLE, answers, took_part]}
        verify:
          - answers:
              equals:
                integers: sum(y for k in range(TERMS))
              explain: $UNIT gets integer arithmetic wrong
          - answers:
              equals:
                floats: sum(bits(f32(fma(x >> 40, y >> 40, u32(y) >> 8))) for k in range(TERMS))
              explain: $UNIT gets f32 arithmetic wrong
          - answers:
              equals:
                doubles: sum(bits(f64(fma(x >> 11, y >> 11, u32(y)))) for k in range(TERMS))
              explain: $UNIT gets f64 arithmetic wrong
    verify:
      took_part:
        holds: sum(actual) >= UNITS
        explain: only {sum(actual)} of the $UNITS compute units ran a block
