buffers
  y: {type: i32, count: 4, init: i}
steps:
  - verify: {y: i}
