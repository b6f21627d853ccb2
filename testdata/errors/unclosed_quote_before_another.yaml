buffers:
  y: {type: i32, count: 4, init: i}
steps:
  - name: "first
    verify: {y: i}
  - name: "second"
    verify: {y: i}
