name: a library's own calls
tags: [library]
buffers:
  y: {type: i32, count: 8, init: i}
modules:
  m: {library: host_calls.hip}
steps:
  - call: {function: reverse_cooperatively, args: [y]}
    verify: {y: 7 - i}
  - call: {function: replay_capture, args: [y, i32(3)]}
    verify: {y: 307 - i}
  - call: {function: clear_then_add, args: [y, i32(1)]}
    verify: {y: 5}
---
name: a library's launcher and callback
tags: [library]
matrix: {WAY: [streams, capture]}
buffers:
  y: {type: i32, count: 8, init: i}
  h: {type: i32, count: 8, memory: pinned}
modules:
  m: {library: host_calls.hip}
steps:
  - together:
      - {name: added, stream: a, call: {function: launch_add, args: [y, i32(1), stream]}}
      - {stream: b, after: [added], copy: {from: y, to: h}}
      - {stream: b, callback: {function: double_on_host, args: [h, i32(8)], returns: void}}
      - {stream: b, copy: {from: h, to: y}}
    via: $WAY
    verify: {y: 2 * i + 2}
---
name: a library's own texture
tags: [library, textures]
requires: {features: [textures]}
buffers:
  rows: {type: f32, shape: [2, 4], init: i}
  mean: {type: f32, count: 4}
modules:
  m: {library: own_texture.cu}
steps:
  - call: {function: blend_rows, args: [rows, mean]}
    verify: {mean: i + 2}
---
name: a library on two devices
tags: [library]
requires: {devices: 2}
buffers:
  near: {type: i32, count: 8, init: i}
  far: {type: i32, count: 8, init: 10 * i, device: 1}
modules:
  m: {library: host_calls.hip}
steps:
  - together:
      - {stream: a, call: {function: launch_add, args: [near, i32(1), stream]}}
      - {stream: b, device: 1, call: {function: launch_add, args: [far, i32(2), stream]}}
    verify: {near: i + 1, far: 10 * i + 2}
  - device: 1
    call: {function: launch_add, args: [far, i32(3), stream]}
    verify: {far: 10 * i + 5}
