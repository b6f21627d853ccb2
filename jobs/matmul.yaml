description: A matrix product through shared tiles, with ragged edges, in two types and two tile sizes.
tags: [gallery]

params: {M: 70, N: 45, K: 53}

matrix:
  case:
    - {T: float, TOL: 1e-5}
    - {T: double, TOL: 1e-13}
  TILE: [8, 16]

x-random: &random
  type: $T
  init: uniform(-1, 1)

buffers:
  A: {<<: *random, shape: [M, K]}
  B: {<<: *random, shape: [K, N]}
  C: {type: $T, shape: [M, N]}

modules:
  matmul: {source: kernels/matmul.hip}

steps:
  - name: multiply
    launch:
      kernel: matmul<$T, $TILE>
      threads: [N, M]
      block: [TILE, TILE]
      args: [A, B, C, M, N, K]
      at_most: {shared_bytes: 2 * TILE * TILE * sizeof($T)}
      bench: {flops: 2 * M * N * K}
    verify:
      C:
        equals: sum(A[row][k] * B[k][col] for k in range(K))
        atol: TOL
        rtol: TOL
