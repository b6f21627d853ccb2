buffers:
  x: {type: i32, count: 4, init: i}
  y: {type: i32, count: 4, init: i

  # a comment
  z: {type: i32, count: 4, init: i}
steps:
  - verify: {y: i}
