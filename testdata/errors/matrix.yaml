params: {N: 4}
matrix:
  N: [1, 2]
  M: [1, 1]
  K: 5
  L: []
  case: [{T: half, TOL: 1}, {T: float, TOl: 2}]
  other: [{T: int}, 3]
buffers:
  y: {type: i32, count: N * M * K * L, init: TOL}
steps:
  - verify: {y: 0}
