buffers:
  y: {type: f32, count: 4}
modules:
  m: {code: "__global__ void k() {}"}
steps:
  - launch: {kernel: k, block: 0}
  - launch: {kernel: k, grid: -1, threads: 4, block: 1.5, shared: -8}
  - launch: {kernel: k, grid: i, block: 1, args: [y + 0.5, ptr(3), [1], {x: 1}, null + 1]}
  - launch: {kernel: k, grid: 1, block: 1, args: [y], offsets: [0]}
  - launch: {kernel: k, grid: 1, block: 1, args: [y], via: extra, offsets: [0, 8]}
  - launch: {kernel: k, grid: 1, block: 1, bench: {max_time: 5, min_bandwidth: 900, flops: 1, min_flops: 3GB/s}}
  - launch: {kernel: k, grid: 1, block: 1}
    bench: true
