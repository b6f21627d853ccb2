name: on_$arch
seed: -1
timeout: 30
known_failure: true
requires: {device: [cdua, "gfx[9"], memory: 8 gigs}
buffers:
  y: {type: i32, count: 1, init: 0}
steps:
  - verify: {y: 0}
    timeout: -5s
