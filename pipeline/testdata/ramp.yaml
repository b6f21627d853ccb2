tags: [smoke]
matrix:
  T: [float, int]
  N: [1, 1023]
buffers:
  y: {type: $T, count: N, init: i}
steps:
  - verify: {y: i}
