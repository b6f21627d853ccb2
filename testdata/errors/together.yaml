buffers:
  a: {type: f32, count: 4, init: 0}
modules:
  m: {code: "__global__ void k(float*) {}"}
  lib: {library: empty_and_repeated.yaml}
x-launch: &launch {module: m, kernel: k, grid: 1, block: 1, args: [a]}
steps:
  - together:
      - {name: first, after: [second], launch: *launch}
      - {name: first, launch: *launch}
      - {stream: idle}
      - {launch: *launch, memset: {to: a, value: 0}}
      - {callback: {module: lib, function: f, args: [a]}}
      - {call: {module: lib, function: f, args: [stream]}}
    via: graph
  - launch: *launch
    via: graph
  - launch: *launch
    fails: assert
  - launch: *launch
    fails: compile
  - launch: *launch
    prints: {matches: "("}
  - verify: {a: 0}
    prints: text
  - together: [{priority: high, launch: *launch}]
    via: clone
  - together: [{priority: high, launch: *launch}, {priority: low, launch: *launch}]
