# Two devices. The kernel is one that the strict HIP runtime knows.
name: no peer access
requires: {devices: 2}
buffers: &buffers
  near: {type: i32, shape: [8, 8], init: i}
  far: {type: i32, shape: [8, 8], init: 100 * i, device: 1}
  near_sum: {type: i32, shape: [8, 8]}
  far_sum: {type: i32, shape: [8, 8], device: 1}
  host: {type: i32, shape: [8, 8], memory: pinned}
modules: &modules
  m:
    code: |
      extern "C" __global__ void add(const int* a, const int* b, int* c, int n) {
        const int j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j < n) c[j] = a[j] + b[j];
      }
steps:
  - device: 1
    launch: {kernel: add, grid: 2, block: 32, args: [far, far, far_sum, 64]}
    verify: {far_sum: 200 * i}
  - copy: {from: far_sum, to: near_sum}
    bench: {bytes: 256}
    verify: {near_sum: 200 * i}
  - name: a box, to the other device
    copy: {from: near, to: far_sum, from_at: [1, 2], to_at: [4, 4], extent: [3, 2]}
    verify: {far_sum: "row >= 4 && row < 7 && col >= 4 && col < 6 ? near[row - 3][col - 2] : far_sum[i]"}
  - name: these go to the device that has the buffer
    together:
      - memset: {to: far_sum, value: 7}
      - copy: {from: far_sum, to: host}
    verify: {host: 0x07070707}
  - name: one stream keeps its order from device to device
    together:
      - launch: {kernel: add, grid: 2, block: 32, args: [near, near, near_sum, 64]}
      - {device: 1, copy: {from: near_sum, to: far_sum}}
      - {device: 1, launch: {kernel: add, grid: 2, block: 32, args: [far_sum, far, far_sum, 64]}}
      - copy: {from: far_sum, to: near_sum}
    verify: {near_sum: 102 * i}
  - name: a graph on the second device
    device: 1
    via: graph
    together:
      - launch: {kernel: add, grid: 2, block: 32, args: [far, far, far_sum, 64]}
    verify: {far_sum: 200 * i}
  - for: pass in range(3)
    device: 1
    bench: true
    steps:
      - launch: {kernel: add, grid: 2, block: 32, args: [far_sum, far, far_sum, 64], via: launch_kernel}
      - {device: 0, copy: {from: far_sum, to: near_sum}}
    verify: {near_sum: 500 * i}
---
name: peer access
requires: {devices: 2, features: [peer]}
buffers: *buffers
modules: *modules
steps:
  - together:
      - {stream: a, launch: {kernel: add, grid: 2, block: 32, args: [near, far, far_sum, 64]}}
      - {stream: b, device: 1, launch: {kernel: add, grid: 2, block: 32, args: [near, near, near_sum, 64]}}
    verify: {far_sum: 101 * i, near_sum: 2 * i}
