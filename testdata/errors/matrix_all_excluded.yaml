matrix: {N: [1, 2], exclude: N > 0}
buffers:
  y: {type: i32, count: N, init: 0}
steps:
  - verify: {y: 0}
