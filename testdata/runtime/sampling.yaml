# sampling.npy is what an H200 gave: gpujob run sampling.yaml --device cuda --update
tags: [textures]
requires: {features: [textures], device: [cpu, cuda]}
seed: 1
params: {N: 256}
x-image: &image {shape: [5, 7], memory: array}
buffers:
  line: {type: f32, count: 7, init: "uniform(-1, 1)", memory: array}
  plane: {<<: *image, type: f32, init: "uniform(-1, 1)"}
  volume: {type: f32, shape: [3, 5, 7], init: "uniform(-1, 1)", memory: array}
  bytes: {<<: *image, type: u8, init: "randint(0, 255)"}
  signed_bytes: {<<: *image, type: i8, init: "i == 8 ? -128 : randint(-128, 127)"}
  shorts: {<<: *image, type: u16, init: "randint(0, 65535)"}
  signed_shorts: {<<: *image, type: i16, init: "randint(-32768, 32767)"}
  halves: {<<: *image, type: f16, init: "uniform(-1, 1)"}
  rows: {type: f32, shape: [5, 7], init: "uniform(-1, 1)", pitch: auto}
  at: {type: f32, shape: [N, 3], init: "row % 4 == 0 ? randint(-14, 28) / 14.0 : uniform(-0.4, 1.4)"}
  samples: {type: f32, shape: [32, N]}
views:
  line_point_clamp: {texture: line, filter: point, address: clamp}
  line_point_border: {texture: line, filter: point, address: border}
  line_point_wrap: {texture: line, filter: point, address: wrap, normalized: true}
  line_point_mirror: {texture: line, filter: point, address: mirror, normalized: true}
  line_linear_clamp: {texture: line, filter: linear, address: clamp}
  line_linear_border: {texture: line, filter: linear, address: border}
  line_linear_wrap: {texture: line, filter: linear, address: wrap, normalized: true}
  line_linear_mirror: {texture: line, filter: linear, address: mirror, normalized: true}
  plane_point_clamp: {texture: plane, filter: point, address: clamp}
  plane_point_border: {texture: plane, filter: point, address: border}
  plane_point_wrap: {texture: plane, filter: point, address: wrap, normalized: true}
  plane_point_mirror: {texture: plane, filter: point, address: mirror, normalized: true}
  plane_linear_clamp: {texture: plane, filter: linear, address: clamp}
  plane_linear_border: {texture: plane, filter: linear, address: border}
  plane_linear_wrap: {texture: plane, filter: linear, address: wrap, normalized: true}
  plane_linear_mirror: {texture: plane, filter: linear, address: mirror, normalized: true}
  volume_point_clamp: {texture: volume, filter: point, address: clamp}
  volume_point_border: {texture: volume, filter: point, address: border}
  volume_point_wrap: {texture: volume, filter: point, address: wrap, normalized: true}
  volume_point_mirror: {texture: volume, filter: point, address: mirror, normalized: true}
  volume_linear_clamp: {texture: volume, filter: linear, address: clamp}
  volume_linear_border: {texture: volume, filter: linear, address: border}
  volume_linear_wrap: {texture: volume, filter: linear, address: wrap, normalized: true}
  volume_linear_mirror: {texture: volume, filter: linear, address: mirror, normalized: true}
  scaled_clamp: {texture: plane, filter: linear, normalized: true}
  scaled_border: {texture: plane, filter: linear, address: border, normalized: true}
  of_bytes: {texture: bytes, filter: linear, as_float: true}
  of_signed_bytes: {texture: signed_bytes, filter: linear, as_float: true}
  of_shorts: {texture: shorts, filter: linear, as_float: true}
  of_signed_shorts: {texture: signed_shorts, filter: linear, as_float: true}
  of_halves: {texture: halves, filter: linear}
  of_rows: {texture: rows, filter: linear, address: border}
modules:
  m:
    code: |
      #define AT(axis) span * at[3 * threadIdx.x + axis]
      __global__ void sample1(hipTextureObject_t t, const float* at, float span, float* out) { out[threadIdx.x] = tex1D<float>(t, AT(0)); }
      __global__ void sample2(hipTextureObject_t t, const float* at, float span, float* out) { out[threadIdx.x] = tex2D<float>(t, AT(0), AT(1)); }
      __global__ void sample3(hipTextureObject_t t, const float* at, float span, float* out) { out[threadIdx.x] = tex3D<float>(t, AT(0), AT(1), AT(2)); }
steps:
  - together:
      - launch: {kernel: sample1, grid: 1, block: N, args: [line_point_clamp, at, 6, samples + 0 * N]}
      - launch: {kernel: sample1, grid: 1, block: N, args: [line_point_border, at, 6, samples + 1 * N]}
      - launch: {kernel: sample1, grid: 1, block: N, args: [line_point_wrap, at, 1, samples + 2 * N]}
      - launch: {kernel: sample1, grid: 1, block: N, args: [line_point_mirror, at, 1, samples + 3 * N]}
      - launch: {kernel: sample1, grid: 1, block: N, args: [line_linear_clamp, at, 6, samples + 4 * N]}
      - launch: {kernel: sample1, grid: 1, block: N, args: [line_linear_border, at, 6, samples + 5 * N]}
      - launch: {kernel: sample1, grid: 1, block: N, args: [line_linear_wrap, at, 1, samples + 6 * N]}
      - launch: {kernel: sample1, grid: 1, block: N, args: [line_linear_mirror, at, 1, samples + 7 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [plane_point_clamp, at, 6, samples + 8 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [plane_point_border, at, 6, samples + 9 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [plane_point_wrap, at, 1, samples + 10 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [plane_point_mirror, at, 1, samples + 11 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [plane_linear_clamp, at, 6, samples + 12 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [plane_linear_border, at, 6, samples + 13 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [plane_linear_wrap, at, 1, samples + 14 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [plane_linear_mirror, at, 1, samples + 15 * N]}
      - launch: {kernel: sample3, grid: 1, block: N, args: [volume_point_clamp, at, 6, samples + 16 * N]}
      - launch: {kernel: sample3, grid: 1, block: N, args: [volume_point_border, at, 6, samples + 17 * N]}
      - launch: {kernel: sample3, grid: 1, block: N, args: [volume_point_wrap, at, 1, samples + 18 * N]}
      - launch: {kernel: sample3, grid: 1, block: N, args: [volume_point_mirror, at, 1, samples + 19 * N]}
      - launch: {kernel: sample3, grid: 1, block: N, args: [volume_linear_clamp, at, 6, samples + 20 * N]}
      - launch: {kernel: sample3, grid: 1, block: N, args: [volume_linear_border, at, 6, samples + 21 * N]}
      - launch: {kernel: sample3, grid: 1, block: N, args: [volume_linear_wrap, at, 1, samples + 22 * N]}
      - launch: {kernel: sample3, grid: 1, block: N, args: [volume_linear_mirror, at, 1, samples + 23 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [scaled_clamp, at, 1, samples + 24 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [scaled_border, at, 1, samples + 25 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [of_bytes, at, 6, samples + 26 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [of_signed_bytes, at, 6, samples + 27 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [of_shorts, at, 6, samples + 28 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [of_signed_shorts, at, 6, samples + 29 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [of_halves, at, 6, samples + 30 * N]}
      - launch: {kernel: sample2, grid: 1, block: N, args: [of_rows, at, 6, samples + 31 * N]}
    verify:
      samples: {file: sampling.npy, golden: true, atol: 4e-5}
