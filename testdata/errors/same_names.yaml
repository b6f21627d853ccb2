buffers:
  y: {type: i32, count: 1, init: 0}
steps:
  - verify: {y: 0}
---
buffers:
  y: {type: i32, count: 1, init: 0}
steps:
  - verify: {y: 1}
