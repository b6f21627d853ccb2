params: {N: 1024}
buffers:
  x: {type: f32, count: N, init: i}
  y: {type: f32, count: N}
modules:
  m: {source: kernels.cu}
steps:
  - name: square
    launch: {kernel: square, threads: N, block: 256, args: [x, y, N], bench: true}
    verify:
      y: x[i] * x[i]
