description: One kernel sums an array, waits for the whole grid, and uses the sum.
tags: [gallery]
requires: {features: [cooperative]}

params: {N: 20_011}

buffers:
  values: {type: i32, count: N, init: "randint(-100, 100)"}
  total: {type: i32, count: 1, init: 0}

modules:
  centre: {source: kernels/centre.hip}

steps:
  - launch: {kernel: subtract_total, cooperative: true, grid: resident, block: 64, args: [values, total, N]}
    verify:
      total: sum(values)
      values: values[i] - sum(values)
