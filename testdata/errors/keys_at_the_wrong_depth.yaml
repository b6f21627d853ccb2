params: {N:4}
matrix: {T: [float, half], exclude: T == 1}
buffers:
  y: {type: $T, count: N}
modules:
  m: {code: "__global__ void k() {}"}
steps:
  - launch:
    kernel: k
  - launch:
      kernel: k
      grid: 1
      block: 1
      verify: {y: 1}
