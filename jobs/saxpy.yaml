description: y = a x + y, in place. In verify, y is what it held when the step began.
tags: [gallery]

params:
  N: 100_003
  A: 2.5

buffers:
  x:
    type: f32
    count: N
    init: uniform(-1, 1)
  y:
    type: f32
    count: N
    init: uniform(-1, 1)

modules:
  # Without fusing, every device rounds the product and then the sum, so the check can be exact.
  saxpy: {source: kernels/saxpy.hip, fma: false}

steps:
  - name: saxpy
    launch:
      kernel: saxpy
      threads: N
      block: 256
      args: [N, A, x, y]
      bench: {bytes: 3 * N * sizeof(f32), flops: 2 * N}
    verify:
      y: f32(f32(A) * x[i]) + y[i]
