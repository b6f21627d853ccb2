params: {N: 1024}
buffers:
  queries: {type: f32, shape: [8, N, 64], init: "normal(0, 1)"}
  keys: {type: f32, shape: [8, N, 64], init: "normal(0, 1)"}
  values: {type: f32, shape: [8, N, 64], init: "normal(0, 1)"}
  out: {type: f32, shape: [8, N, 64]}
modules:
  layers: {source: layers.cu}
steps:
  - launch: {kernel: attention, grid: [N, 8], block: 32, args: [out, queries, keys, values, N]}
    let:
      weight: exp(sum(queries[i0][i1][d] * keys[i0][k][d] for d in range(64)) / 8)
    verify:
      out: {equals: "sum(weight * values[i0][k][i2] for k in range(N)) / sum(weight for k in range(N))", atol: 1e-4}
