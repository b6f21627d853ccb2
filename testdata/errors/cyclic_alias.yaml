buffers:
  y: {type: i32, init: &list [1, *list]}
steps:
  - verify: {y: 1}
