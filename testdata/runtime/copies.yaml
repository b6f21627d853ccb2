name: between kinds of memory
matrix:
  FROM: [device, pinned, host, fine, pool]
  TO: [device, pinned, host]
buffers:
  a: {type: i16, shape: [3, 5, 7], init: i + 1, memory: $FROM}
  b: {type: i16, shape: [4, 6, 9], init: -1, memory: $TO}
  line: {type: i16, count: 105, memory: $TO}
steps:
  - copy: {from: a, to: line}
    verify: {line: i + 1}
  - copy: {from: a, to: b, from_at: [1, 0, 2], to_at: [2, 1, 3], extent: [2, 4, 5]}
    let: {z: i / 54 - 2, y: i / 9 % 6 - 1, x: i % 9 - 3}
    verify: {b: "z >= 0 && y >= 0 && y < 4 && x >= 0 && x < 5 ? a[z + 1][y][x + 2] : -1"}
---
name: strides
buffers:
  rows: {type: f32, shape: [5, 3], init: i}
  columns: {type: f32, shape: [5, 3], strides: [1, 8]}
  padded: {type: f32, shape: [5, 3], pitch: 64}
  seen: {type: f32, shape: [5, 3]}
modules:
  m:
    code: |
      __global__ void read(const float* in, int down, int across, float* out) {
        out[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x * down + threadIdx.x * across];
      }
steps:
  - copy: {from: rows, to: columns}
    verify: {columns: i}
  - launch: {kernel: read, grid: 5, block: 3, args: [columns, "stride(columns, 0)", "stride(columns, 1)", seen]}
    verify: {seen: i}
  - copy: {from: columns, to: padded}
    verify: {padded: i}
---
name: memsets
matrix:
  case:
    - {T: u8, WORD: 0x7B7B7B7B}
    - {T: u16, WORD: 0x12341234}
    - {T: u32, WORD: 0x01020304}
buffers:
  line: {type: u32, count: 100, init: 9}
  plane: {type: u32, shape: [6, 10], init: 9, pitch: auto}
  box: {type: u32, shape: [3, 4, 5], init: 9}
steps:
  - memset: {to: line, value: $T(WORD), at: 3, extent: 50}
    verify: {line: "i >= 3 && i < 53 ? WORD : 9"}
  - memset: {to: plane, value: $T(WORD), at: [1, 2], extent: [4, 3]}
    verify: {plane: "row >= 1 && row < 5 && col >= 2 && col < 5 ? WORD : 9"}
  - memset: {to: box, value: $T(WORD), at: [1, 1, 1]}
    verify: {box: "i >= 20 && i / 5 % 4 > 0 && i % 5 > 0 ? WORD : 9"}
---
name: a global
buffers:
  a: {type: i32, count: 8, init: 3 * i}
  b: {type: i32, count: 8}
modules:
  m: {code: "__device__ int table[8]; __global__ void bump() { ++table[threadIdx.x]; }", globals: {table: {type: i32, count: 8}}}
steps:
  - together: [{copy: {from: a, to: table}}, {launch: {kernel: bump, grid: 1, block: 8}}, {copy: {from: table, to: b}}]
    verify: {b: 3 * i + 1}
