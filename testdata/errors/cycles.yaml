params: {A: B + 1, B: A * 2, P: $Q, Q: x$P}
types:
  tree: {left: branch}
  branch: {up: tree}
buffers:
  u:
    type: i32
    count: 4
    init: v[i]
  v:
    type: i32
    count: 4
    init: u[i]
  w: {type: i32, count: len(w)}
steps:
  - let: {f: g + 1, g: f + 1}
    verify: {u: f, v: A}
