version: 1
name: module_api_global
description: Copies a buffer, writes two of the module's globals, and checks that a kernel sees them.
tags: [hip-api]

params:
  LEN: 64

buffers:
  A: {type: f32, count: LEN, init: i}
  B: {type: f32, count: LEN, init: 0}

modules:
  vcpy:
    source: kernels/vcpy.hip
    globals:
      myDeviceGlobal: {type: f32}
      myDeviceGlobalArray: {type: f32, count: 16}

steps:
  - name: copy A to B
    launch: {kernel: hello_world, grid: 1, block: LEN, args: [A, B], via: extra}
    verify:
      B: A[i]

  - name: set the globals
    write:
      myDeviceGlobal: 42
      myDeviceGlobalArray: i * 1000

  - name: add the globals
    launch: {kernel: test_globals, grid: 1, block: LEN, args: [A, B], via: extra}
    verify:
      B: A[i] + myDeviceGlobal + myDeviceGlobalArray[i % 16]
