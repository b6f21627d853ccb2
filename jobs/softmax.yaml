description: Softmax over the rows of an f16 matrix. The rows lie far apart, so exp needs each row's peak taken out.
tags: [gallery]

params: {ROWS: 9, COLUMNS: 300}

buffers:
  scores:
    type: f16
    shape: [ROWS, COLUMNS]
    init: uniform(-3, 3) + 60 * (row - 4)
  shares: {type: f16, shape: [ROWS, COLUMNS]}

modules:
  softmax: {source: kernels/softmax.hip}

steps:
  - name: softmax
    launch: {kernel: softmax<128>, grid: ROWS, block: 128, args: [scores, shares, COLUMNS]}
    verify:
      - shares:
          equals: 1 / sum(exp(scores[row][k] - scores[i]) for k in range(COLUMNS))
          ulp: 1
      - shares: {of: sum(actual), equals: ROWS, rtol: 1e-3}
