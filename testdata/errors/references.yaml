buffers:
  a: {type: f32, shape: [8, 16], init: 0}
  odd: {type: f32, shape: [8, 3], init: 0}
  k: {type: i32, count: 4, init: 0}
  both: {type: f32, count: 4, init: 0, python: "references.yaml:f"}
  no_function: {type: f32, count: 4, python: references.yaml}
  no_file: {type: f32, count: 4, python: "missing.py:f", as: jax}
  stray: {type: f32, count: 4, init: 0, args: [1]}
views:
  no_box: {tensor_map: a}
  flat_box: {tensor_map: a, box: [16]}
  narrow: {tensor_map: a, box: [8, 3]}
  swizzled: {tensor_map: a, box: [8, 16], swizzle: 32}
  odd_rows: {tensor_map: odd, box: [8, 4]}
steps:
  - verify:
      - a: {python: "references.yaml:f", args: [actual]}
      - a: {python: "references.yaml:f", args: [a]}
      - a: {python: "references.yaml:f", args: [nothing]}
      - a: {equals: 0, atol: "abs(actual[i])"}
      - a: {equals: 0, atol: "abs(a[i])"}
      - a: {equals: 0, atol: i, unordered: true}
      - a: {equals: 0, ulp: 0.5}
      - a: {equals: 0, norm: -1}
      - a: {equals: 0, round: false, bits: true}
      - k: {equals: 0, round: false}
  - write: {a: 1}
    bench: true
  - memset: {to: a, value: 0}
    bench: {against: later, min_speedup: 0, cache: hot}
