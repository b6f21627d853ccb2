name:
tags: [a, ~]
buffers:
  y: {type: i32, count: 4, count: 5, init: ""}
  z: {<<: 4, init: 0}
steps:
  - verify: {}
  - verify:
  - write: {}
  - name: nothing
  -
