x-ten: &ten [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
matrix: {A: *ten, B: *ten, C: *ten, D: *ten, E: [0, 1]}
buffers:
  y: {type: i32, count: 1, init: A + B + C + D + E}
steps:
  - verify: {y: 0}
