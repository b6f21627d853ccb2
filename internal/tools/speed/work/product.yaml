params: {N: 1024}
matrix: {ROWS: [32, 64, 128], COLUMNS: [32, 64, 128], DEPTH: [8, 16, 32], DOWN: [4, 8], ACROSS: [4, 8]}
buffers:
  a: {type: f32, shape: [N, N], init: "uniform(-1, 1)"}
  b: {type: f32, shape: [N, N], init: "uniform(-1, 1)"}
  c: {type: f32, shape: [N, N]}
modules:
  layers: {source: layers.cu, defines: {ROWS: $ROWS, COLUMNS: $COLUMNS, DEPTH: $DEPTH, DOWN: $DOWN, ACROSS: $ACROSS}}
steps:
  - launch: {kernel: product, grid: [N / COLUMNS, N / ROWS], block: ROWS / DOWN * COLUMNS / ACROSS, args: [c, a, b, N], bench: true}
    verify:
      c: {equals: "sum(a[row][k] * b[k][col] for k in range(N))", atol: 1e-3}
