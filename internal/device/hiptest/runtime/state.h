// What the runtime holds, and what every entry point does on its way in and out.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "undeclared.h"

constexpr size_t totalMemory = size_t{1} << 30;
constexpr size_t sharedMemory = 64 << 10;
constexpr unsigned maxThreads = 1024;
constexpr unsigned computeUnits = 104;
constexpr size_t pitchAlignment = 256;

// require makes the entry point return an error.
inline void require(bool holds, hipError_t otherwise = hipErrorInvalidValue) {
  if (!holds) throw otherwise;
}

// insist ends the process, where the real runtime does so or has undefined behaviour.
inline void insist(bool holds, const char* otherwise) {
  if (holds) return;
  fprintf(stderr, "strict HIP runtime: %s\n", otherwise);
  abort();
}

inline std::string setting(const char* variable) {
  const char* value = getenv(variable);
  return value ? value : "";
}

// filter applies a *_VISIBLE_DEVICES list, up to its first bad entry.
inline std::vector<int> filter(const std::vector<int>& devices, const char* list) {
  if (!list) return devices;
  std::vector<int> shown;
  for (char* end;; list = end + 1) {
    unsigned long index = strtoul(list, &end, 10);
    if (end == list || index >= devices.size()) return shown;
    shown.push_back(devices[index]);
    if (*end != ',') return shown;
  }
}

struct State {
  std::mutex mutex;
  std::vector<int> devices;  // the physical number of each visible one
  std::string failAt;        // a call's ordinal, or a function's name
  hipError_t failWith = hipErrorUnknown;
  int log = -1;
  long calls = 0;
  long live = 0;                  // things made and not released
  bool busy = false;              // a kernel was launched and nothing has waited for it
  int captures = 0;               // those in progress
  hipError_t fault = hipSuccess;  // fails every later call, as from ROCm 7

  State() {
    const char* hipList = getenv("HIP_VISIBLE_DEVICES");
    devices = filter(filter({0, 1, 2}, getenv("ROCR_VISIBLE_DEVICES")), hipList ? hipList : getenv("CUDA_VISIBLE_DEVICES"));
    std::string fail = setting("HIPTEST_FAIL");
    size_t colon = fail.find(':');
    failAt = fail.substr(0, colon);
    if (colon != std::string::npos) failWith = hipError_t(atoi(&fail[colon + 1]));
    log = open(setting("HIPTEST_LOG").c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  }

  void record(const char* function, bool injected) {
    if (log < 0) return;
    // Not dprintf: its stream has no lock, and the worker's fflush(NULL) on another thread would garble it.
    std::string line = function + (" " + std::to_string(injected)) + " " + std::to_string(live) + "\n";
    if (write(log, line.data(), line.size()) < 0) abort();
  }
};

inline State& state() {
  static State* const one = new State;  // libraries unregister their code while the process exits
  return *one;
}

inline thread_local int currentDevice = 0;
inline thread_local hipError_t lastError = hipSuccess;  // kept until it is asked for, as from ROCm 7

inline thread_local bool inHostFunction = false;

template <class Body>
hipError_t api(const char* function, Body body) {
  insist(!inHostFunction, "a host function called the runtime");
  State& s = state();
  std::lock_guard<std::mutex> lock(s.mutex);
  bool injected = s.failAt == std::to_string(++s.calls) || s.failAt == function;
  hipError_t result = hipSuccess;
  try {
    require(!injected, s.failWith);
    require(!s.devices.empty(), hipErrorNoDevice);
    require(s.fault == hipSuccess, s.fault);
    body();
  } catch (hipError_t error) {
    lastError = result = error;
  }
  s.record(function, injected);
  return result;
}

// registration is api for the functions that cannot fail.
template <class Body>
void registration(const char* function, Body body) {
  std::lock_guard<std::mutex> lock(state().mutex);
  body();
  state().record(function, false);
}

// Handles holds the things of one kind. It never gives a handle out twice, so a stale one is always refused.
template <class Handle, class Thing>
class Handles {
 public:
  Handle add(Thing thing) {
    things[next += 16] = std::move(thing);
    owners[next] = currentDevice;
    state().live++;
    return reinterpret_cast<Handle>(next);
  }

  // deviceOf takes null for a thing of the current device, as the default stream is.
  int deviceOf(Handle handle) {
    if (!handle) return currentDevice;
    (*this)[handle];
    return owners[reinterpret_cast<uintptr_t>(handle)];
  }

  Thing& operator[](Handle handle) {
    auto found = things.find(reinterpret_cast<uintptr_t>(handle));
    require(found != things.end(), hipErrorInvalidHandle);
    return found->second;
  }

  bool has(Handle handle) const { return things.count(reinterpret_cast<uintptr_t>(handle)); }

  void remove(Handle handle) {
    require(things.erase(reinterpret_cast<uintptr_t>(handle)), hipErrorInvalidHandle);
    state().live--;
  }

 private:
  std::map<uintptr_t, Thing> things;
  std::map<uintptr_t, int> owners;
  uintptr_t next = uintptr_t{1} << 40;  // shows a handle that was cut to 32 bits
};
