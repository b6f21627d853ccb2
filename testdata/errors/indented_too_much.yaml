buffers:
  y:
    type: i32
      count: 4
steps:
  - verify: {y: i}
