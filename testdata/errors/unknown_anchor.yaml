x-small: &small {type: i32, count: 4}
buffers:
  y: {<<: *smal, init: i}
steps:
  - verify: {y: i}
