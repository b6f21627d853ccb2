buffers:
  y: {type: f32, count: 4, init: 0}
steps:
  - verify:
      - y: {rtol: 0.1}
      - y: {equals: 0, atol: -1, rtol: inf}
      - y: {equals: 0, sample: 0}
      - y: y[i]
      - y:
          holds: y[i] > 0
      - y: {equals: 0, file: y.npy}
      - y: {equals: 0, golden: true, bits: maybe}
      - y: {file: y.npz, golden: true}
      - y: {file: absent.npy}
      - y: "uniform(0, 1)"
      - y: [[0, 0, 0], [0, 0, 0]]
