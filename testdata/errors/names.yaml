params: {i: 1, N: 4, my-param: 2}
matrix: {M: [1]}
buffers:
  N: {type: i32, count: 4, init: 0}
  actual: {type: i32, count: 4, init: 0}
  y: {type: i32, count: 4, init: 0}
modules:
  m:
    code: __device__ int y;
    globals: {y: {type: i32}}
steps:
  - for: i in range(2)
    steps:
      - verify: {actual: i}
  - for: k in range(2)
    let: {M: 2}
    steps:
      - for: k in range(2)
        steps:
          - verify: {y: k}
  - for: k in range(2)
    steps:
      - write: {y: k}
    verify: {y: k}
