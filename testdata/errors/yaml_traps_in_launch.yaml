params: {T: float, N: 4}
buffers:
  y: {type: ${T}, count: N}
  n: {type: i32, init: [4]}
modules:
  m:
    code: #include "k.hip"
steps:
  - launch: {kernel: tiled<float, 16>, grid: 1, block: 4, args: [y]}
  - launch: {kernel: fill, grid: cdiv(N, 2), block: 4, args: [y, n[0], f32(min(N, 2))]}
  - launch: {kernel: fill, block: 4,
             grid: n[0], shared: 0,
             args: [y, max(N,
                           2)]}
  - name: fill, then check: twice
    verify: {y: 1}
  - {name: one, two, verify: {y: 1}}
  - for: k in range(2)
    steps:
      - verify:
          y: k > 0
            ? 1 : 0
