x-needs: &needs {features: [textures]}
---
name: linear and pitched textures
tags: [textures]
requires: *needs
buffers:
  line: {type: uchar4, count: 10, init: {x: i, y: 2 * i, z: 255, w: 51}}
  plane: {type: i32, shape: [3, 5], init: i - 7, pitch: auto}
  fetched: {type: float4, count: 12}
  read: {type: i32, shape: [3, 5]}
views:
  fractions: {texture: line, as_float: true}
  rows: {texture: plane}
modules:
  m:
    code: |
      __global__ void fetch(cudaTextureObject_t t, float4* out) { out[threadIdx.x] = tex1Dfetch<float4>(t, threadIdx.x); }
      __global__ void look(hipTextureObject_t t, int* out) { tex2D(&out[blockIdx.x * 5 + threadIdx.x], t, threadIdx.x, blockIdx.x); }
steps:
  - launch: {kernel: fetch, grid: 1, block: 12, args: [fractions, fetched]}
    let: {inside: i < 10}
    verify: {fetched: {equals: {x: inside * i / 255.0, y: inside * 2 * i / 255.0, z: inside, w: inside * 0.2}, ulp: 1}}
  - launch: {kernel: look, grid: 3, block: 5, args: [rows, read]}
    verify: {read: i - 7}
---
name: layers and volumes
tags: [textures]
requires: *needs
buffers:
  stack: {type: f32, shape: [2, 3, 4], init: i, memory: array}
  volume: {type: f32, shape: [2, 3, 4], memory: array}
  back: {type: f32, shape: [2, 3, 4]}
  corner: {type: f32, shape: [1, 2, 2]}
views:
  layers: {texture: stack, layered: true}
  canvas: {surface: volume}
modules:
  m:
    code: |
      __global__ void negate(cudaTextureObject_t from, cudaSurfaceObject_t to) {
        const float value = tex2DLayered<float>(from, threadIdx.x + 0.5f, threadIdx.y + 0.5f, threadIdx.z);
        surf3Dwrite(-value, to, 4 * threadIdx.x, threadIdx.y, threadIdx.z, cudaBoundaryModeTrap);
      }
      __global__ void shifted(cudaSurfaceObject_t from, float* to) {
        to[(threadIdx.z * 3 + threadIdx.y) * 4 + threadIdx.x] = surf3Dread<float>(from, 4 * threadIdx.x + 4, threadIdx.y, threadIdx.z, cudaBoundaryModeZero);
      }
steps:
  - launch: {kernel: negate, grid: 1, block: [4, 3, 2], args: [layers, canvas]}
    verify: {volume: -i}
  - launch: {kernel: shifted, grid: 1, block: [4, 3, 2], args: [canvas, back]}
    verify: {back: "i % 4 < 3 ? -i - 1 : 0"}
  - copy: {from: stack, to: corner, from_at: [1, 1, 2]}
    verify: {corner: [18, 19, 22, 23]}
