name: “curly”
buffers:
  y: {type: i32, count: 4, init: i}
  z: {type: i32, count: 4, init: 1 – i}
  w: {type: i32, co​unt: 4}
steps:
  - verify:
      y: ‘i > 0 ? i : 0’
      z: i + 1
