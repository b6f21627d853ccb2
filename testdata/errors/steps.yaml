buffers:
  x: {type: f32, count: 4, init: 0}
  y: {type: i32, count: 4, init: 0}
steps:
  - write: {x: 1}
    swap: [x, y]
  - swap: [x, y]
  - swap: [x, x]
  - for: k in range(3)
  - steps: [{write: {x: 1}}]
  - until: "1"
    verify: {x: 1}
  - for: k in 3
    steps: [{write: {x: 1}}]
  - for: k in range(0, 1.5, 0)
    steps: [{write: {x: 1}}]
  - save: {x: ../x.npy, y: /tmp/y.npy}
  - save: {x: x.txt, y: $dir/y.npy}
  - exec: {command: [sh, -c, echo $HOME], out: [z]}
  - if: "0"
    write: {y: 0.5, x: misspelt}
