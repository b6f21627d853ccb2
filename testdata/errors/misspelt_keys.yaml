parms: {N: 4}
buffer:
  y: {type: i32, count: N}
modules:
  m:
    sorce: k.hip
    global:
      g: {type: f32}
steps:
  - lauch: {kernel: k, grid: 1, block: N, args: [y]}
    verify: {y: g}
  - launch: {kernal: k, grid: 1, block: 1}
    args: [y]
    verfy: {y: 0}
  - verify:
      y: {equals: 0, tolerance: 1}
