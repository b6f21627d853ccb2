description: Five launches through hipLaunchKernel, from no arguments to a padded struct by value.
tags: [hip-api]

x-launch: &one_thread {grid: 1, block: 1, via: launch_kernel}

buffers:
  stored: {type: i32, count: 1}
  first: {type: i32, init: [123]}
  second: {type: i32, init: [321]}
  copied: {type: i32, count: 1}
  added: {type: i32, count: 1}
  total: {type: i32, count: 1}

modules:
  arguments: {source: kernels/arguments.hip}

steps:
  - name: no arguments
    launch: {<<: *one_thread, kernel: do_nothing}

  - name: store a constant
    launch: {<<: *one_thread, kernel: store_constant, args: [stored]}
    verify: {stored: 333}

  - name: copy a value
    launch: {<<: *one_thread, kernel: copy_value, args: [copied, first]}
    verify: {copied: 123}

  - name: add two values
    launch: {<<: *one_thread, kernel: add_values, args: [added, second, first]}
    verify: {added: 321 + 123}

  - name: add scalars and a struct
    launch:
      <<: *one_thread
      kernel: add_everything
      args: [total, 1, 10, 100, {small: i8(2), medium: i16(20), large: i32(200)}]
    verify: {total: 333}
