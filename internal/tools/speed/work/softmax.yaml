params: {N: 16384, LENGTH: 8192}
buffers:
  x: {type: f32, shape: [N, LENGTH], init: "normal(0, 3)"}
  y: {type: f32, shape: [N, LENGTH]}
modules:
  layers: {source: layers.cu}
steps:
  - launch: {kernel: softmax, grid: N, block: 32, args: [y, x, LENGTH]}
    verify:
      y: {equals: "exp(x[i]) / sum(exp(x[row][k]) for k in range(LENGTH))", rtol: 1e-4}
