# Times a kernel that reads one large buffer and writes another, beside the peak that the memory's clock and width give.
tags: [level1, level2, level3]
health: {max_corrected_errors: 0, wrong_result: machine}

params:
  STREAM_BYTES: {cpu: 1 << 16, gpu: "min(1 << 30, device.free_memory / 8)"} # timing takes a copy of both buffers
  LEAST_PEAK_SHARE: 0.5
  PAIRS: STREAM_BYTES / 16
  SCRAMBLE: 0x9E3779B97F4A7C15

buffers:
  source: {type: u64, count: 2 * PAIRS, init: i * SCRAMBLE}
  inverse: {type: u64, count: 2 * PAIRS}

modules:
  bandwidth:
    code: |
      struct alignas(16) pair { unsigned long long low, high; };

      __global__ void invert(const pair* source, pair* inverse, unsigned long long pairs) {
        unsigned long long j = blockIdx.x * 256ull + threadIdx.x;
        if (j >= pairs) return;
        pair words = source[j];
        inverse[j] = {~words.low, ~words.high};
      }

steps:
  - name: read and write
    launch:
      kernel: invert
      threads: PAIRS
      block: 256
      args: [source, inverse, PAIRS]
      bench: {bytes: 32 * PAIRS, min_peak_share: LEAST_PEAK_SHARE}
    verify: {inverse: ~(i * SCRAMBLE)}
