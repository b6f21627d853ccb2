description: Enlarges an image with the texture unit's bilinear filter.
tags: [gallery, textures]
requires: {features: [textures]}

params: {ROWS: 19, COLS: 27}

buffers:
  image: {type: f32, shape: [ROWS, COLS], init: "randint(0, 256)", memory: array}
  large: {type: f32, shape: [2 * ROWS, 2 * COLS]}

views:
  smooth: {texture: image, filter: linear, address: clamp}

modules:
  enlarge: {source: kernels/enlarge.hip}

steps:
  - launch: {kernel: enlarge_twice, threads: [2 * COLS, 2 * ROWS], block: [16, 8], args: [smooth, large, 2 * ROWS, 2 * COLS]}
    let:
      below: min((row + 1) / 2, ROWS - 1)
      right: min((col + 1) / 2, COLS - 1)
    verify:
      large: (image[row / 2][col / 2] + image[row / 2][right] + image[below][col / 2] + image[below][right]) / 4
