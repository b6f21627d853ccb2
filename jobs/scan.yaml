description: An inclusive prefix sum in three launches, each checked on its own.
tags: [gallery]

params:
  N: 10_007
  BLOCK: 128
  BLOCKS: cdiv(N, BLOCK)

buffers:
  values:
    type: i32
    count: N
    init: randint(1, 100)
  sums: {type: i32, count: N}
  totals: {type: i32, count: BLOCKS}
  offsets: {type: i32, count: BLOCKS}

modules:
  scan: {source: kernels/scan.hip}

steps:
  - name: scan each block
    launch: {kernel: scan_blocks, grid: BLOCKS, block: BLOCK, shared: BLOCK * sizeof(i32), args: [values, sums, totals, N]}
    verify:
      sums: sum(values[k] for k in range(i - i % BLOCK, i + 1))
      totals: sum(values[k] for k in range(i * BLOCK, min((i + 1) * BLOCK, N)))

  - name: scan the blocks' totals
    launch: {kernel: scan_blocks, grid: 1, block: BLOCKS, shared: BLOCKS * sizeof(i32), args: [totals, offsets, null, BLOCKS]}
    verify:
      offsets: cumsum(totals)[i]

  - name: add what came before each block
    launch: {kernel: add_offsets, grid: BLOCKS, block: BLOCK, args: [sums, offsets, N]}
    verify:
      sums: cumsum(values)[i]
