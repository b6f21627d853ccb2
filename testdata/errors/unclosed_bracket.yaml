buffers:
  y:
    type: i32
    init: [1, 2,
           3, 4
steps:
  - verify: {y: i}
