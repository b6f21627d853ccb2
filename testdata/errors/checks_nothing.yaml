modules:
  m: {code: "__global__ void k() {}"}
steps:
  - launch: {kernel: k, grid: 1, block: 1, bench: false}
