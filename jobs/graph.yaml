description: A variance as a graph with two branches, built node by node or captured, and updated for each size.
tags: [gallery]

params: {N: 3001}
matrix:
  WAY: [graph, capture]

buffers:
  values: {type: i32, count: N, init: "randint(0, 1000)"}
  totals: {type: u64, count: 2}
  result: {type: u64, count: 1}

modules:
  moments: {source: kernels/moments.hip}

steps:
  - for: n in [2, 257, N]
    steps:
      - together:
          - {name: clear, memset: {to: totals, value: 0}}
          - name: sum
            stream: left
            after: [clear]
            launch: {kernel: add_powers, threads: n, block: 128, args: [values, totals, 1, n]}
          - name: squares
            stream: right
            after: [clear]
            launch: {kernel: add_powers, threads: n, block: 128, args: [values, totals + 1, 2, n]}
          - after: [sum, squares]
            launch: {kernel: spread, grid: 1, block: 1, args: [totals, result, n]}
        via: $WAY
        let:
          total: sum(values[k] for k in range(n))
        verify:
          result: n * sum(values[k] * values[k] for k in range(n)) - total * total
