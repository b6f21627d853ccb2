tags: {a: b}
buffers:
  x: f32
  y: {type: f32, shape: 4}
  z: {type: [f32], count: 4, init: 0}
modules:
  m: {code: "__global__ void k() {}", defines: [A=1], fma: no, compiler: [offline]}
steps:
  - verify z
  - launch: {kernel: k, grid: [1, 1, 1, 1], block: [], args: z, via: extar}
  - launch: {grid: 1}
  - swap: [z]
  - verify: z
