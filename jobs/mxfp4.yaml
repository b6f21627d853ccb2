description: A matrix in MXFP4, blocks of 4-bit floats with a shared scale, times a vector. The job quantises the matrix itself.
tags: [gallery]

params: {ROWS: 70, BLOCKS: 6}

types:
  mxfp4_block:
    scale: f8e8m0
    pairs: {type: u8, count: 16}

buffers:
  dense:
    type: f32
    shape: [ROWS, BLOCKS, 32]
    init: normal(0, 1) * exp2((i0 + i1) % 4)
  # A block's greatest value gets the greatest exponent of a 4-bit float, which is 2.
  scales:
    type: f8e8m0
    shape: [ROWS, BLOCKS]
    init: exp2(logb(max(abs(dense[row][col][k]) for k in range(32))) - 2)
  weights:
    type: mxfp4_block
    shape: [ROWS, BLOCKS]
    init:
      scale: scales[i]
      pairs: bits(f4e2m1(dense[row][col][2 * item] / scales[i])) | bits(f4e2m1(dense[row][col][2 * item + 1] / scales[i])) << 4
  # With eighths this small, every sum is exact in f32, in any order. So the check needs no tolerance.
  x:
    type: f32
    count: 32 * BLOCKS
    init: randint(-16, 17) / 8.0
  y: {type: f32, count: ROWS}

modules:
  mxfp4: {source: kernels/mxfp4.hip}

steps:
  - name: product
    launch: {kernel: mxfp4_product, threads: ROWS, block: 64, args: [weights, x, y, ROWS, BLOCKS]}
    let:
      weight: weights[i][k / 32].scale * from_bits(f4e2m1, weights[i][k / 32].pairs[k % 32 / 2] >> 4 * (k % 2))
    verify:
      y: sum(weight * x[k] for k in range(32 * BLOCKS))
