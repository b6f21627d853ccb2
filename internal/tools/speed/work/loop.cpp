// loop FLOATS THREADS prints the best seconds of a plain saxpy loop, of which each thread has an equal share.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

// A timing is of many passes, so that starting the threads does not count.
constexpr int passes = 200, timings = 5;

__attribute__((noinline)) void saxpy(float* y, const float* x, long begin, long end) {
  for (long at = begin; at < end; ++at) y[at] += 2 * x[at];
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const long floats = std::atol(arguments[1]), cores = std::atol(arguments[2]);
  std::vector<float> x(floats, 1), y(floats, 0);
  double best = 1e9;
  for (int timing = 0; timing < timings; ++timing) {
    const auto began = std::chrono::steady_clock::now();
    std::vector<std::thread> threads;
    for (long core = 0; core < cores; ++core) {
      threads.emplace_back([&, core] {
        for (int pass = 0; pass < passes; ++pass) saxpy(y.data(), x.data(), floats * core / cores, floats * (core + 1) / cores);
      });
    }
    for (std::thread& thread : threads) thread.join();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count() / passes);
  }
  if (std::count(y.begin(), y.end(), 2.0f * passes * timings) != floats) return 1;
  std::printf("%g", best);
}
