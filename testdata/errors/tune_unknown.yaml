params: {N: 4}
matrix: {TILE: [1, 2]}
tune: [TILES, N]
buffers: {y: {type: i32, count: N, init: 7}}
steps: [{verify: {y: 7}}]
