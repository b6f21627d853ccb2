description: A bitonic sort, as two nested loops of launches that are checked together.
tags: [gallery]

params:
  BITS: 11
  N: 1 << BITS

buffers:
  keys:
    type: f32
    count: N
    init: normal(0, 100)

modules:
  bitonic: {source: kernels/bitonic.hip}

steps:
  - name: sort
    for: level in range(BITS)
    steps:
      - for: bit in range(level, -1, -1)
        steps:
          - launch: {kernel: order_pairs, threads: N / 2, block: 128, args: [keys, 2 << level, 1 << bit]}
    bench: true
    verify:
      keys: sorted(keys)[i]
