requires: {devices: 2}
buffers:
  near: {type: i32, count: 4, init: 0}
  far: {type: i32, count: 4, init: 0, device: 1}
  nowhere: {type: i32, count: 4, init: 0, device: 2}
  table: {type: ptr, init: [far]}
  image: {type: i32, count: 4, init: 0, memory: array}
modules:
  m: {code: "__global__ void k(int* x) {}"}
steps:
  - launch: {kernel: k, grid: 1, block: 4, args: [far]}
  - launch: {kernel: k, grid: 1, block: 4, args: [table]}
  - swap: [near, far]
  - copy: {from: far, to: image}
  - via: graph
    together:
      - copy: {from: far, to: near}
      - {device: 1, launch: {kernel: k, grid: 1, block: 4, args: [far]}}
  - {for: k in range(9), during: 1m, timeout: 10s, steps: [{verify: {near: 0}}]}
  - {for: k in range(9), during: 1m, bench: true, steps: [{verify: {near: 0}}]}
---
name: with access
requires: {devices: 2, features: [peer]}
buffers:
  far: {type: i32, count: 4, init: 0, device: 1, memory: pool}
modules:
  m: {code: "__global__ void k(int* x) {}"}
steps:
  - launch: {kernel: k, grid: 1, block: 4, args: [far]}
    verify: {far: 0}
