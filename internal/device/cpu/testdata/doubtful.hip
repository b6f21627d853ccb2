// Kernels whose findings depend on a launch's seed, on what earlier launches wrote, or are only warnings.
#define KERNEL(name) __global__ void name(int* out, int* scratch)
#define I int(blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(arrival) { out[I] = atomicAdd(scratch, 1); }

KERNEL(fillEven) { out[2 * I] = I; }
KERNEL(storePoison) { out[I] = 0x7FF57FF5; }
KERNEL(readAll) { scratch[I] = out[I]; }              // readAll
KERNEL(addAtomically) { atomicAdd(out + I, 1); }      // addAtomically
KERNEL(swapAtomically) { atomicCAS(out + I, 0, 1); }  // swapAtomically
KERNEL(exchangeFirst) { atomicExch(out + I, 1); }
KERNEL(readFirstByte) { scratch[I] = *(unsigned char*)out; }  // readFirstByte

struct Padded {
  double value;
  int count;
};
KERNEL(fillFields) { if (I < 4) ((Padded*)out)[I].value = 1, ((Padded*)out)[I].count = 2; }
KERNEL(copyPadding) {
  if (I >= 4) return;
  Padded item = ((Padded*)out)[I];
  ++item.count;
  ((Padded*)scratch)[I] = item;
}

KERNEL(wraps) {
  const int big = scratch[0] + 0x40000000;
  out[I] = big * 4 + 1;
  out[I] += __mul24(big - 1, 0x7FFFFF) * 0 + unsigned(big) * 8 + atomicSub(scratch + 1, -big - big) * 0;
}

// Only lane 0's sum is used, and no absent lane adds to it.
KERNEL(discardsPoison) {
  int sum = 100000000 + scratch[0];
  for (int gap = 8; gap; gap /= 2) sum += __shfl_down(sum, gap);
  if (I == 0) *out = sum;
}
