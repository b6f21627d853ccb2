types:
  empty: {}
  huge: {data: {type: f64, count: 1 << 20}}
buffers:
  a: {count: 4}
  b: {type: f32}
  c: {type: f32, count: 4, shape: [2, 2]}
  d: {type: f32, count: -1}
  e: {type: f32, count: 1.5}
  f: {type: f32, count: (1 << 40) + 1}
  g: {type: f32, shape: [1 << 32, 1 << 32]}
  h: {type: f32, shape: [1, 1, 1, 1, 1, 1, 1, 1, 1]}
  j: {type: i32, init: [[1, 2], [3]]}
  k: {type: i32, shape: [2, 3], init: [[1, 2], [3, 4], [5, 6]]}
  l: {type: i32, count: 3, init: [1, 2]}
  m: {type: u8, count: 1, init: 300}
  n: {type: i32, count: 1, init: 0.5}
  o: {file: absent.npy}
  p: {type: i32, count: 1, init: 0, file: absent.npy}
  q: {type: i32, count: 1, key: q}
  r: {type: i32, count: "m[0]"}
  s: {type: ptr, init: [3]}
  t: {type: float2, init: [[1, 2], [3, 4]]}
steps:
  - verify: {m: 0}
