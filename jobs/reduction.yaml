description: Sums integers with warp shuffles, shared memory and one atomic for each block, at any warp size.
tags: [gallery]

params:
  N: 100_003

buffers:
  values:
    type: i32
    count: N
    init: randint(1, 1000)
  total: {type: i32, init: [0]}

modules:
  reduction: {source: kernels/reduction.hip}

steps:
  - name: sum
    launch: {kernel: sum_all, grid: 24, block: 256, args: [values, total, N], bench: {bytes: N * sizeof(i32)}}
    verify:
      total: sum(values)
