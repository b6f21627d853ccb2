description: Two halves go up, through a kernel and down again, so that one's copies overlap the other's kernel.
tags: [gallery]

params: {N: 10_006, HALF: N / 2}

buffers:
  input: {type: f32, count: N, init: "randint(-1000, 1000)", memory: pinned}
  x: {type: f32, count: N}
  y: {type: f32, count: N}
  output: {type: f32, count: N, memory: pinned}

modules:
  pipeline: {source: kernels/pipeline.hip}

steps:
  # Take out an `after`, and `--device cpu --sanitize` names the two operations that race.
  - name: upload, compute and download in two halves
    together:
      - {name: up0, stream: up, copy: {from: input, to: x, extent: HALF}}
      - {name: up1, stream: up, copy: {from: input, to: x, from_at: HALF, to_at: HALF}}
      - name: work0
        stream: compute
        after: [up0]
        launch: {kernel: scale_and_shift, threads: HALF, block: 128, args: [x, y, 0.5, 3, HALF]}
      - name: work1
        stream: compute
        after: [up1]
        launch: {kernel: scale_and_shift, threads: HALF, block: 128, args: [x + HALF, y + HALF, 0.5, 3, HALF]}
      - {name: down0, stream: down, after: [work0], copy: {from: y, to: output, extent: HALF}}
      - {name: down1, stream: down, after: [work1], copy: {from: y, to: output, from_at: HALF, to_at: HALF}}
    verify:
      output: 0.5 * input[i] + 3
