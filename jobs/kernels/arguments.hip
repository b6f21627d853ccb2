#include <hip/hip_runtime.h>

struct Sizes {
  char small;
  short medium;
  int large;
};

__global__ void do_nothing() {}

__global__ void store_constant(int* out) { *out = 333; }

__global__ void copy_value(int* out, const int* in) { *out = *in; }

__global__ void add_values(int* out, const int* left, const int* right) { *out = *left + *right; }

__global__ void add_everything(int* out, char small, short medium, int large, Sizes more) {
  *out = small + medium + large + more.small + more.medium + more.large;
}
