matrix: {T: [i8, i32, f32], N: [1, 2, 3]}
buffers:
  y: {type: $T, count: N, init: 200}
steps:
  - verify: {y: M}
