buffers:
  x: {type: i32, count: 1, init: 7}
steps:
  - verify: {x: 7}
