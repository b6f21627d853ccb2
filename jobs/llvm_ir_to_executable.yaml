description: Squares a million floats with a kernel that a GPU gets as LLVM IR. Edit the .ll files and run it again.
tags: [hip-api]

params:
  N: 1_000_000

buffers:
  in: {type: f32, count: N, init: 1.618f + i}
  out: {type: f32, count: N}

modules:
  square:
    source: kernels/square.hip
    variants:
      - {device: hip, ir: kernels/square.amdgcn.ll}
      - {device: cuda, ir: kernels/square.nvptx.ll}

steps:
  - name: square every element
    launch: {kernel: vector_square_kernel<float>, grid: 512, block: 256, args: [out, in, N]}
    verify:
      out: in[i] * in[i]
