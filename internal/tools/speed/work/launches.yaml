params: {N: 100000, AMOUNT: 1}
buffers:
  total: {type: i64, count: 1, init: 0}
modules:
  m: {source: kernels.cu}
steps:
  - for: k in range(N)
    steps:
      - launch: {kernel: add, grid: 1, block: 1, args: [total, $AMOUNT]}
    verify:
      total: sum($AMOUNT for k in range(N))
