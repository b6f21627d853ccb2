description: What must not compile, must not launch and must not pass an assert.
tags: [gallery, faults]

buffers:
  table: {type: i32, count: 16, init: i * i}
  found: {type: i32, count: 1}

modules:
  lookup: {source: kernels/lookup.hip}
  odd_size: {source: kernels/lookup.hip, defines: {TABLE_SIZE: 12}}

steps:
  - name: the last key is found
    launch: {module: lookup, kernel: look_up, grid: 1, block: 1, args: [table, 15, found]}
    prints: [key 15]
    verify: {found: 225}

  - name: a table of 12 does not compile
    compile: odd_size
    fails: {cause: compile, says: power of two}

  - name: the runtime refuses a block that is too large
    launch: {module: lookup, kernel: look_up, grid: 1, block: 4096, args: [table, 0, found]}
    fails: refused

  - name: a key past the table is caught
    launch: {module: lookup, kernel: look_up, grid: 1, block: 1, args: [table, 16, found]}
    fails: assert
