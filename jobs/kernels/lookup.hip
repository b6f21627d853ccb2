#include <cassert>

#ifndef TABLE_SIZE
#define TABLE_SIZE 16
#endif
static_assert((TABLE_SIZE & (TABLE_SIZE - 1)) == 0, "the table's size must be a power of two");

__global__ void look_up(const int* table, int key, int* found) {
  assert(key < TABLE_SIZE);
  printf("key %d\n", key);
  *found = table[key % TABLE_SIZE];
}
