params: {LENGTH: 4, T: float}
types:
  pair: {first: f32, second: f32}
buffers:
  input: {type: flaot, count: 4, init: i}
  output: {type: T, count: LENGHT}
  pairs: {type: piar, count: 4}
  others: {type: pair, count: 4, init: {frist: 1}}
  values: {type: $TT, count: 4, init: sqroot(i)}
  table: {type: ptr, init: [others, otehrs]}
modules:
  kernels: {code: "__global__ void k() {}"}
steps:
  - launch: {module: kernel, kernel: k_$T_x, grid: 1, block: device.warpsize, args: [outptu]}
    verify:
      ouptut: LENGTH + lenght
  - unload: kernles
