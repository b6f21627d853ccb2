buffers:
  y: {type: i32, count: 4, init: i}
steps:
  - verify:
      y: "i > 0 ? i : 0
  - verify: {y: i}
  - verify: {y: i}
