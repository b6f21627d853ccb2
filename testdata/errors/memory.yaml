buffers:
  unknown: {type: f32, count: 4, memory: shared}
  overlapping: {type: f32, shape: [4, 4], strides: [2, 1]}
  narrow: {type: f32, shape: [4, 4], pitch: 12}
  flat: {type: f32, count: 4, pitch: auto}
  wide_texels: {type: f64, count: 4, memory: array}
  a: {type: f32, shape: [4, 4], init: 0}
  short: {type: f32, count: 3, init: 0}
  bytes: {type: u8, count: 16, init: 0}
  pageable: {type: f32, count: 16, init: 0, memory: host}
  image: {type: i32, shape: [4, 4], init: 0, memory: array}
views:
  no_array: {surface: a}
  filtered_integers: {texture: image, filter: linear}
  wrapped_texels: {texture: image, address: wrap}
  mipmapped: {texture: image, mipmaps: 3}
modules:
  m: {code: "__global__ void k(float*) {}"}
steps:
  - copy: {from: a, to: short}
  - copy: {from: a, to: bytes}
  - copy: {from: a, to: a, from_at: [0, 0], to_at: [1, 1], extent: [2, 2]}
  - copy: {from: short, to: a, to_at: 14}
  - memset: {to: a, value: 256}
  - memset: {to: bytes, value: u32(1)}
  - memset: {to: image, value: 0}
  - launch: {kernel: k, grid: 1, block: 1, args: [pageable]}
  - launch: {kernel: k, grid: 1, block: 1, args: [image]}
    verify: {a: 0}
