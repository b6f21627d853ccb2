description: The job's own kernel works before a library with kernels of its own is opened, and after it is closed.
tags: [hip-api]

params:
  N: 1_000_000

x-launch: &add {module: own, kernel: vector_add, grid: 512, block: 256}

buffers:
  a: {type: f32, count: N, init: 1.618f + i}
  b: {type: f32, count: N, init: 0.5 * i}
  before: {type: f32, count: N}
  after: {type: f32, count: N}

modules:
  own: {source: kernels/vector_add.hip}
  guest: {library: kernels/guest_library.hip}

steps:
  - name: add before the library
    launch: {<<: *add, args: [before, a, b, N]}
    verify:
      before: a[i] + b[i]

  - name: the library tests its own kernel
    call: {module: guest, function: foo, returns: 0}

  - name: close the library
    unload: guest

  - name: add after the library
    launch: {<<: *add, args: [after, a, b, N]}
    verify:
      after: a[i] + b[i]
