description: Counts bytes, first in each block's shared memory and then in global memory.
tags: [gallery]

params:
  N: 50_021

buffers:
  bytes:
    type: u8
    count: N
    init: randint(0, 256)
  bins: {type: u32, count: 256, init: 0}

modules:
  histogram: {source: kernels/histogram.hip}

steps:
  - name: count
    launch: {kernel: histogram, grid: 10, block: 96, args: [bytes, bins, N], bench: {bytes: N}}
    verify:
      bins: bincount(bytes)[i]
