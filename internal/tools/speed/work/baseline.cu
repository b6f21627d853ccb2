// What the jobs beside this file replace: host C++ as people write it. Each mode checks its result.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "globals.cu"
#include "kernels.cu"

static void require(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", otherwise);
  std::exit(1);
}

static void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

template <class T>
static T* allocate(size_t count) {
  T* device;
  check(cudaMalloc(&device, count * sizeof(T)));
  return device;
}

template <class T>
static T* upload(const std::vector<T>& host) {
  T* device = allocate<T>(host.size());
  check(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <class T>
static std::vector<T> download(const T* device, size_t count) {
  check(cudaGetLastError());
  std::vector<T> host(count);
  check(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

static std::vector<float> ramp(size_t count, float step) {
  std::vector<float> values(count);
  for (size_t i = 0; i < count; i++) values[i] = i * step;
  return values;
}

static void main_job() {
  const int count = 64;
  const float added = 42;
  const std::vector<float> a = ramp(count, 1), thousands = ramp(16, 1000);
  float *on_a = upload(a), *on_b = upload(ramp(count, 0));
  copy_floats<<<1, count>>>(on_a, on_b);
  require(download(on_b, count) == a, "the copy is wrong");

  check(cudaMemcpyToSymbol(offset, &added, sizeof offset));
  check(cudaMemcpyToSymbol(table, thousands.data(), sizeof table));
  add_globals<<<1, count>>>(on_a, on_b);
  const std::vector<float> b = download(on_b, count);
  for (int i = 0; i < count; i++) require(b[i] == a[i] + added + thousands[i % 16], "a sum is wrong");
}

// square_floats hands its launch to run, which must call it at least once.
template <class Run>
static void square_floats(size_t count, Run run) {
  const std::vector<float> x = ramp(count, 1);
  float *on_x = upload(x), *on_y = allocate<float>(count);
  run([&] { square<<<(count + 255) / 256, 256>>>(on_x, on_y, count); });
  const std::vector<float> y = download(on_y, count);
  size_t wrong = 0;
  for (size_t i = 0; i < count; i++) wrong += y[i] != x[i] * x[i];
  require(wrong == 0, "a square is wrong");
}

// print_event_time prints the median seconds between two events around a launch, with the L2 cache flushed.
template <class Launch>
static void print_event_time(Launch launch, int samples = 500) {
  const int warm_up = samples / 5;
  int cache_bytes;
  check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
  char* flush = allocate<char>(2 * cache_bytes);
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> milliseconds(warm_up + samples);
  for (float& sample : milliseconds) {
    check(cudaMemsetAsync(flush, 0, 2 * cache_bytes));
    check(cudaEventRecord(start));
    launch();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&sample, start, stop));
  }
  std::sort(milliseconds.begin() + warm_up, milliseconds.end());
  std::printf("%g", milliseconds[warm_up + samples / 2] / 1e3);
}

// copy_pinned prints the seconds of a copy to the device, or of the copy back.
static void copy_pinned(size_t bytes, bool times_upload) {
  unsigned char *sent, *returned, *on_device = allocate<unsigned char>(bytes);
  check(cudaMallocHost(&sent, bytes));
  check(cudaMallocHost(&returned, bytes));
  for (size_t i = 0; i < bytes; i++) sent[i] = i % 251;
  const auto up = [&] { check(cudaMemcpyAsync(on_device, sent, bytes, cudaMemcpyHostToDevice)); };
  const auto down = [&] { check(cudaMemcpyAsync(returned, on_device, bytes, cudaMemcpyDeviceToHost)); };
  up();
  print_event_time([&] { times_upload ? up() : down(); }, 50);
  down();
  check(cudaDeviceSynchronize());
  require(std::equal(sent, sent + bytes, returned), "a copy is wrong");
}

// launches prints the seconds that its loop took.
static void launches(long long count, bool passes_variable) {
  long long* total = upload(std::vector<long long>(1));
  const auto began = std::chrono::steady_clock::now();
  for (long long k = 0; k < count; k++) add<<<1, 1>>>(total, passes_variable ? k : 1);
  require(download(total, 1)[0] == (passes_variable ? count * (count - 1) / 2 : count), "the total is wrong");
  std::printf("%g", std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "context") {
    check(cudaFree(nullptr));
  } else if (mode == "main") {
    main_job();
  } else if (mode == "square" && argc == 3) {
    square_floats(std::stoll(argv[2]), [](auto launch) { launch(); });
  } else if (mode == "time" && argc == 3) {
    square_floats(std::stoll(argv[2]), [](auto launch) { print_event_time(launch); });
  } else if (mode == "copy" && argc == 4) {
    copy_pinned(std::stoll(argv[2]), argv[3][0] == 't');
  } else {
    require(mode == "launches" && argc == 4, "usage: baseline context | main | square N | time N | copy N to|from | launches N 1|k");
    launches(std::stoll(argv[2]), argv[3][0] == 'k');
  }
}
