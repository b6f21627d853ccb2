params:
  N: 1,000
buffers:
  x: {type: f32, size: N}
  y: {type: f32, count: N, init: random}
  z: {type: f32, count: 4, init: np.sqrt(i)}
modules:
  m: {code: "__global__ void k() {}"}
steps:
  - launch: {kernel: k, grid: 1, block: (16, 16)}
    expect: {y: 0}
  - launch:
      kernel: k
      grid: (2, 2)
      block: 1
    verify: {z: 0}
