# Looks for bad cells in most of the GPU's free memory, with fixed patterns, each word's own address, and moving inversions.
#
# Word j of a pattern is base + j * step. A sweep reads every word and writes its inverse, upwards and downwards in turn.
# The host works out what each region's words must add up to, so the verdict does not rest on the GPU's own comparison,
# which only says where the fault is. From level 2 on, the host also reads every word itself.
tags: [level1, level2, level3]
health: {max_corrected_errors: 0, wrong_result: machine}

params:
  LEVEL: 0 # a short trial, unless `gpujob diagnose` sets it
  SECONDS: {cpu: 0.4, gpu: "LEVEL >= 2 ? 160 : 4"} # of the whole diagnosis
  OWN_SECONDS: max(SECONDS * 3 / 16.0, 0.001)
  MEMORY_SHARE: "LEVEL == 0 ? 0.05 : 0.9" # of what is free; lower it where the GPU shares the host's memory
  BYTES: {cpu: 1 << 17, gpu: i64(MEMORY_SHARE * device.free_memory)}
  REGIONS: "clamp(BYTES >> 20, 4, 8192)"
  THREADS: {cpu: 64, gpu: 256}
  AT_ONCE: 8 # words that a thread has on their way, to keep the memory busy
  SPILL_WORDS: min(BYTES / 16, 1 << 30) / 8 # several times the largest cache
  REGION_WORDS: (BYTES / 8 - SPILL_WORDS) / (REGIONS * AT_ONCE * THREADS) * AT_ONCE * THREADS
  SCRAMBLE: 0x9E3779B97F4A7C15

types:
  pattern: {base: u64, step: u64}
  finding: {sum: u64, wrong_words: u64, offset: u64, wrong_bits: u64}

buffers:
  cells: {type: u64, count: REGIONS * REGION_WORDS}
  spill: {type: u64, count: SPILL_WORDS}
  regions: {type: finding, count: REGIONS}
  patterns: {type: pattern, count: 5}

modules:
  memory:
    defines: {THREADS: $THREADS, AT_ONCE: $AT_ONCE}
    code: |
      using u64 = unsigned long long;
      struct finding { u64 sum, wrong_words, offset, wrong_bits; };

      // Each block has a region.
      __global__ void fill(u64* cells, u64 region_words, u64 base, u64 step) {
        for (u64 k = threadIdx.x; k < region_words; k += THREADS) {
          u64 j = blockIdx.x * region_words + k;
          cells[j] = base + j * step;
        }
      }

      // Pushes the cells out of every cache, so that the next sweep reads the memory itself.
      __global__ void evict(u64* spill, u64 words) {
        u64 j = blockIdx.x * u64(THREADS) + threadIdx.x;
        if (j < words) spill[j] = j;
      }

      __global__ void sweep(u64* cells, u64 region_words, u64 base, u64 step, bool downwards, finding* regions) {
        u64 region = downwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
        finding own = {0, 0, 0, 0};
        auto index = [&](u64 k) { return region * region_words + (downwards ? region_words - 1 - k : k); };
        for (u64 k = threadIdx.x; k < region_words; k += AT_ONCE * THREADS) {
          u64 words[AT_ONCE];
          for (int n = 0; n < AT_ONCE; n++) words[n] = cells[index(k + n * THREADS)];
          for (int n = 0; n < AT_ONCE; n++) {
            u64 j = index(k + n * THREADS), expected = base + j * step;
            cells[j] = ~expected;
            own.sum += words[n];
            if (words[n] != expected && own.wrong_words++ == 0) own.offset = 8 * j, own.wrong_bits = words[n] ^ expected;
          }
        }
        __shared__ finding threads[THREADS];
        threads[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x != 0) return;
        for (int t = 1; t < THREADS; t++) {
          finding other = threads[t];
          if (other.wrong_words && (!own.wrong_words || other.offset < own.offset)) own.offset = other.offset, own.wrong_bits = other.wrong_bits;
          own.sum += other.sum;
          own.wrong_words += other.wrong_words;
        }
        regions[region] = own;
      }

steps:
  - name: patterns and moving inversions
    for: round in range(1 << 40)
    during: ${OWN_SECONDS}s
    steps:
      - write:
          patterns:
            - {base: 0, step: 0}                                           # all zeros, then all ones
            - {base: 0x5555555555555555, step: 0}                          # neighbouring bits differ
            - {base: 0x0101010101010101u << round % 8, step: 0}            # a one that walks through each byte
            - {base: 0, step: 8}                                           # its own offset, which finds two addresses of one cell
            - {base: round * SCRAMBLE, step: (2 * round + 1) * SCRAMBLE}   # new in each round
      - for: p in range(len(patterns))
        steps:
          - launch: {kernel: fill, grid: REGIONS, block: THREADS, args: [cells, REGION_WORDS, "patterns[p].base", "patterns[p].step"]}
          - for: turn in range(3)
            let:
              inverted: turn % 2
              base: select(inverted, ~patterns[p].base, patterns[p].base)
              step: select(inverted, -patterns[p].step, patterns[p].step)
            steps:
              - launch: {kernel: evict, threads: SPILL_WORDS, block: THREADS, args: [spill, SPILL_WORDS]}
              - name: sweep
                launch: {kernel: sweep, grid: REGIONS, block: THREADS, args: [cells, REGION_WORDS, base, step, inverted, regions]}
                verify:
                  - regions:
                      equals: {wrong_words: 0}
                      explain: the word at offset {actual[i].offset:hex} of the tested memory is wrong in {actual[i].wrong_bits:bits}
                  - regions:
                      equals:
                        sum: REGION_WORDS * (base + i * REGION_WORDS * step) + REGION_WORDS / 2 * (REGION_WORDS - 1) * step
                      explain: the words from offset {8 * i * REGION_WORDS:hex} to {8 * (i + 1) * REGION_WORDS:hex} have the wrong sum

  - name: the host reads every word
    if: LEVEL >= 2
    launch: {kernel: fill, grid: REGIONS, block: THREADS, args: [cells, REGION_WORDS, 1, SCRAMBLE]}
    verify:
      cells:
        equals: 1 + i * SCRAMBLE
        explain: the word at offset {8 * i:hex} of the tested memory is wrong in {actual[i] ^ (1 + i * SCRAMBLE):bits}
