description: sinf on every one of the 2^32 floats, and its worst error. On cpu it takes one in 65,537.
tags: [gallery, slow]

params:
  EVERY: {cpu: 65_537, gpu: 1}
  N: {cpu: 1 << 13, gpu: 1 << 24}

buffers:
  x: {type: f32, count: N}
  y: {type: f32, count: N, init: 0}  # with an init, a NaN that looks like poison is only a NaN

modules:
  sine: {source: kernels/sine.hip}

steps:
  - for: part in range(cdiv(1 << 32, N * EVERY))
    steps:
      - write:
          x: from_bits(f32, (part * N + i) * EVERY)
      - launch: {kernel: sine, threads: N, block: 256, args: [x, y, N]}
        verify:
          y: {equals: "sin(x[i])", round: false, ulp: 2}
