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
---
name: tensor maps
tags: [tensor_maps]
requires: {features: [tensor_maps]}
buffers:
  from: {type: u16, shape: [12, 20], pitch: 48, init: i + 1}
  to: {type: u16, shape: [8, 8], init: 0}
views:
  source: {tensor_map: from, box: [8, 8]}
  target: {tensor_map: to, box: [8, 8]}
modules:
  m:
    code: |
      #include <cuda.h>
      // One thread moves a tile in through a map that it takes by value, and out through one that it points to.
      __global__ void move(const __grid_constant__ CUtensorMap from, const CUtensorMap* to, int x, int y) {
        __shared__ alignas(128) unsigned short tile[64];
        __shared__ alignas(8) unsigned long long arrival;
        unsigned at = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrival), done = 0;
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;"
                     "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 128;" :: "r"(barrier) : "memory");
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                     :: "r"(at), "l"(&from), "r"(x), "r"(y), "r"(barrier) : "memory");
        for (int n = 0; n < 100000 && !done; ++n)
          asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }" : "=r"(done) : "r"(barrier) : "memory");
        asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2, %2}], [%1];"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" :: "l"(to), "r"(at), "r"(0) : "memory");
      }
steps:
  - launch: {kernel: move, grid: 1, block: 1, args: [source, target, 16, 6]}
    verify: {to: "row < 6 && col < 4 ? from[row + 6][col + 16] : 0"}
