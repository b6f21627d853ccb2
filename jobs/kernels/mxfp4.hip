// 32 weights that share a scale. Each byte of pairs has two 4-bit floats, the earlier in its low half.
struct mxfp4_block {
  unsigned char scale;  // the exponent of an f32
  unsigned char pairs[16];
};

// A sign, two bits of exponent and one of fraction.
__device__ float from_fp4(unsigned code) {
  unsigned exponent = code >> 1 & 3, fraction = code & 1;
  float size = exponent == 0 ? 0.5f * fraction : 0.25f * ((2 + fraction) << exponent);
  return code & 8 ? -size : size;
}

// y = W x, with a thread for each row of W.
__global__ void mxfp4_product(const mxfp4_block* weights, const float* x, float* y, int rows, int blocks) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float total = 0;
  for (int b = 0; b < blocks; b++) {
    const mxfp4_block& block = weights[row * blocks + b];
    const float* in = x + 32 * b;
    float unscaled = 0;
    for (int p = 0; p < 16; p++) unscaled += from_fp4(block.pairs[p] & 15) * in[2 * p] + from_fp4(block.pairs[p] >> 4) * in[2 * p + 1];
    total += ldexpf(unscaled, block.scale - 127);
  }
  y[row] = total;
}
