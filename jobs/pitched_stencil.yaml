description: A five-point stencil on padded rows. A 2D copy puts the field inside a border of zeros.
tags: [gallery]

params: {ROWS: 37, COLS: 53}

buffers:
  field: {type: f32, shape: [ROWS, COLS], init: "randint(-100, 100)", memory: host}
  bordered: {type: f32, shape: [ROWS + 2, COLS + 2], pitch: auto}
  curvature: {type: f32, shape: [ROWS, COLS], pitch: auto}

modules:
  stencil: {source: kernels/laplacian.hip}

steps:
  - memset: {to: bordered, value: 0}
    verify: {bordered: 0}

  - copy: {from: field, to: bordered, to_at: [1, 1]}
    verify:
      bordered:
        equals: field[row - 1][col - 1]
        where: row > 0 && row <= ROWS && col > 0 && col <= COLS

  - launch:
      kernel: laplacian
      threads: [COLS, ROWS]
      block: [16, 8]
      args: [bordered, pitch(bordered), curvature, pitch(curvature), ROWS, COLS]
    verify:
      curvature: >
        bordered[row][col + 1] + bordered[row + 2][col + 1] + bordered[row + 1][col] + bordered[row + 1][col + 2]
        - 4 * field[row][col]
