// Each thread orders two keys that lie `gap` apart: upwards in every other run of `length` keys, else downwards.
__global__ void order_pairs(float* keys, int length, int gap) {
  const int pair = blockIdx.x * blockDim.x + threadIdx.x;
  const int low = 2 * pair - pair % gap;
  const int high = low + gap;
  const float smaller = fminf(keys[low], keys[high]);
  const float larger = fmaxf(keys[low], keys[high]);
  const bool upwards = (low & length) == 0;
  keys[low] = upwards ? smaller : larger;
  keys[high] = upwards ? larger : smaller;
}
