description: Causal attention in f16, held to the exact result element by element and as a whole.
tags: [gallery]

params: {HEADS: 2, LENGTH: 37, D: 16}

x-heads: &heads {type: f16, shape: [HEADS, LENGTH, D]}
buffers:
  q: {<<: *heads, init: "normal(0, 1)"}
  k: {<<: *heads, init: "normal(0, 1)"}
  v: {<<: *heads, init: "normal(0, 1)"}
  out: *heads

modules:
  attention: {source: kernels/attention.hip}

steps:
  - launch: {kernel: causal_attention<$D>, threads: [LENGTH, HEADS], block: [32, 1], args: [q, k, v, out, LENGTH]}
    let:
      head: i / (LENGTH * D)
      query: i / D % LENGTH
      weight: exp(sum(q[head][query][d] * k[head][key][d] for d in range(D)) / sqrt(D))
    verify:
      out:
        equals: >
          sum(weight * v[head][key][i % D] for key in range(query + 1))
          / sum(weight for key in range(query + 1))
        round: false
        ulp: 0.6      # half an ULP is the last rounding, to f16
        atol: 2e-6    # for results near 0, where the terms cancel
        norm: 3e-4
