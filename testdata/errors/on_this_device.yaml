params:
  BLOCK: {hip: 64, cuda: 32}
modules:
  m:
    variants:
      - {device: gpu, code: "__global__ void k() {}"}
steps:
  - launch: {kernel: k, grid: 1, block: BLOCK, bench: true}
