modules:
  m:
    code: |
      __global__ void idle() {
    }
steps:
  - launch: {kernel: idle, grid: 1, block: 1, bench: true}
