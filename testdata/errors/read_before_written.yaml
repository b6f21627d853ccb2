buffers:
  a: {type: i32, count: 4}
  b: {type: i32, count: 4, init: "a[i]"}
  c: {type: i32, count: 4}
  d: {type: i32, count: 4}
  e: {type: i32, count: 4}
modules:
  m: {code: "__global__ void k(int*) {}"}
steps:
  - launch: {kernel: k, grid: 1, block: 1, args: [a]}
    verify: {a: "a[i]"}
  - write: {c: 1, b: "c[i]"}
  - swap: [c, d]
  - verify: {b: "c[i] + d[i]"}
  - for: k in range(3)
    steps:
      - if: k > 0
        verify: {b: "e[i]"}
      - write: {b: "c[i]"}
      - write: {c: 1}
