name: priorities
buffers:
  a: {type: i32, count: 64, init: i}
  b: {type: i32, count: 64, init: 0}
  c: {type: i32, count: 64}
modules:
  m: {code: "__global__ void add(int* x, int n) { x[threadIdx.x] += n; }"}
steps:
  - together:
      - {name: slow, stream: s, priority: low, launch: {kernel: add, grid: 1, block: 64, args: [a, 1]}}
      - {stream: t, priority: high, launch: {kernel: add, grid: 1, block: 64, args: [b, 2]}}
      - {stream: t, after: [slow], copy: {from: a, to: c}}
    verify: {b: 2, c: i + 1}
---
name: a clone is launched and updated
buffers:
  a: {type: i32, count: 64, init: i}
  b: {type: i32, count: 64}
  c: {type: i32, count: 64}
modules:
  m: {code: "__global__ void add(int* x, const int* y) { x[threadIdx.x] += y[0]; }"}
steps:
  - for: n in [1, 1, 5]
    steps:
      - together:
          - {name: set, stream: s, memset: {to: b, value: u32(n)}}
          - {stream: t, after: [set], launch: {kernel: add, grid: 1, block: 64, args: [a, b + n]}}
          - {stream: t, copy: {from: a, to: c}}
        via: clone
    verify: {c: i + 7}
