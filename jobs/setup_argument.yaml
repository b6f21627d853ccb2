description: Adds random integers through hipConfigureCall, hipSetupArgument and hipLaunchByPtr. The sums wrap.
tags: [hip-api]

params:
  N: 256

x-random: &random
  type: i32
  count: N
  init: randint(-(1 << 31), 1 << 31)

buffers:
  a: *random
  b: *random
  sum: {type: i32, count: N}

modules:
  add: {source: kernels/wrapping_add.hip}

steps:
  - name: add with arguments set by offset
    launch:
      kernel: wrapping_add
      threads: N
      block: 32
      args: [a, b, sum, N]
      via: setup_argument
      offsets: [0, 8, 16, 24]
    verify:
      sum: a[i] + b[i]
