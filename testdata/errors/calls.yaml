modules:
  lib: {library: calls.yaml}
steps:
  - call: {function: f, args: [1, f16(1), {x: i32(1)}], returns: 1 << 40}
