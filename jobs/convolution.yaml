description: A 2-D convolution with its weights in constant memory, and zeros beyond the image.
tags: [gallery]

params: {ROWS: 61, COLUMNS: 83, RADIUS: 2, SIDE: 2 * RADIUS + 1}

buffers:
  image:
    type: f32
    shape: [ROWS, COLUMNS]
    init: uniform(0, 1)
  result: {type: f32, shape: [ROWS, COLUMNS]}

modules:
  convolution:
    source: kernels/convolution.hip
    defines: {RADIUS: $RADIUS}
    globals:
      weights:
        type: f32
        shape: [SIDE, SIDE]
        init: uniform(0.1, 1)

steps:
  - name: convolve
    launch: {kernel: convolve, threads: [COLUMNS, ROWS], block: [16, 8], args: [image, result, ROWS, COLUMNS]}
    let:
      y: row + dy - RADIUS
      x: col + dx - RADIUS
      pixel: select(y >= 0 && y < ROWS && x >= 0 && x < COLUMNS, image[y][x], 0)
    verify:
      result:
        equals: sum(sum(weights[dy][dx] * pixel for dx in range(SIDE)) for dy in range(SIDE))
        rtol: 1e-5
