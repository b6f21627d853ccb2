buffers:
  y: {type: i32, count: 4, init: i}
steps:
  - write: {y: 1}
  verify: {y: 1}
