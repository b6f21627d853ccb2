buffers:
  A: {type: f32, count: 64, init: i}
  B: {type: f32, count: 64, init: 0}
modules:
  m:
    source: globals.cu
    globals:
      offset: {type: f32}
      table: {type: f32, count: 16}
steps:
  - launch: {kernel: copy_floats, grid: 1, block: 64, args: [A, B], via: extra}
    verify:
      B: A[i]
  - write:
      offset: 42
      table: i * 1000
  - launch: {kernel: add_globals, grid: 1, block: 64, args: [A, B], via: extra}
    verify:
      B: A[i] + offset + table[i % 16]
