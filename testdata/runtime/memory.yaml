name: kinds of memory
matrix: {KIND: [registered, noncoherent, mapped, compressible]}
params: {N: 600}
buffers:
  h: {type: i32, count: N, init: i + 1, memory: host}
  x: {type: i32, count: N, memory: $KIND}
  y: {type: i32, count: N, memory: $KIND}
  d: {type: i32, count: N}
modules:
  m: {code: "__global__ void twice(const int* x, int* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }"}
steps:
  - copy: {from: h, to: x}
    verify: {x: i + 1}
  - launch: {kernel: twice, grid: 1, block: N, args: [x, y]}
    verify: {y: 2 * (i + 1)}
  - together:
      - memset: {to: y, value: u32(7), at: 100}
      - copy: {from: y, to: d}
      - copy: {from: d, to: x}
    via: graph
    verify: {x: "i < 100 ? 2 * (i + 1) : 7"}
---
name: managed memory that is attached to the host
tags: [managed]
requires: {features: [managed]}
buffers:
  x: {type: i32, count: 64, init: i, memory: managed_host}
modules:
  m: {code: "__global__ void next(int* x) { x[threadIdx.x]++; }"}
steps:
  - launch: {kernel: next, grid: 1, block: 64, args: [x]}
    verify: {x: i + 1}
---
name: a library sets its pool
tags: [library]
buffers:
  y: {type: u64, count: 1}
modules:
  m: {library: pool.cu}
steps:
  - call: {function: threshold, args: [y, u64(4096)]}
    verify: {y: 4096}
---
name: a pointer from a table
buffers:
  a: {type: i32, count: 4}
  b: {type: i32, count: 4}
  table: {type: ptr, count: 2, init: [a, b]}
modules:
  m: {code: "__global__ void number(int* y, int from) { y[threadIdx.x] = from + threadIdx.x; }"}
steps:
  - for: k in range(2)
    steps:
      - launch: {kernel: number, grid: 1, block: 4, args: ["table[k]", 10 * k]}
  - verify: {a: i, b: 10 + i}
---
name: rows and empty regions
buffers:
  rows: {type: i32, shape: [3, 5], init: i}
  line: {type: i32, count: 5}
steps:
  - copy: {from: rows, to: line, from_at: [1, 0], extent: [1, 5]}
    verify: {line: 5 + i}
  - copy: {from: line, to: rows, to_at: [2, 0]}
    verify: {rows: "i < 10 ? i : i - 5"}
  - copy: {from: rows, to: line, extent: 0}
    verify: {line: 5 + i}
  - together: [{memset: {to: line, value: 0, extent: 0}}]
    verify: {line: 5 + i}
