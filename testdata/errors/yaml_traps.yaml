buffers:
  x: {type: f32, count: 4, init: uniform(0, 1)}
  y: {type:i32, count: 4, init: 0}
  z: {type: i32, init: [max(1, 2), 3]}
  w: {type: i32, count: 4, init: x[i] > 0}
steps:
  - verify:
      y: i > 0 ? i : 0
      z:
        - i > 0 ? 1 : 0
        - 3
  - verify:
      x:
        holds: !isnan(actual[i])
      y:
        holds: ! (actual[i] > 1)
      z:
        holds: &mask
      w: *x + 1
  - verify: {y: i > 0 ? 1 : 0, z: zz}
  - verify:
      y: i + #3
      z: #3
