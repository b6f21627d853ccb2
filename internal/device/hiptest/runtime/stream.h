// Streams, events and what a capture records. Other work is done as it is queued.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <set>
#include <thread>

#include "wear.h"

// Work has been checked, and holds copies of all its parameters.
struct Work {
  const char* shape;  // what an update cannot change, such as "kernel"
  std::function<void()> run;
  const void* source = nullptr;  // of a copy

  void operator()() const try {
    run();
  } catch (hipError_t) {
    insist(false, "a graph uses something that was released");
  }
};

struct Node {
  Work work;
  std::set<size_t> after;
};

struct Capture {
  hipStream_t origin;
  hipStreamCaptureMode mode;
  std::thread::id thread = std::this_thread::get_id();
  std::vector<Node> nodes;
  bool spoilt = false, ended = false;
};

// Position is where a stream or an event stands in a capture.
struct Position {
  std::shared_ptr<Capture> capture;
  std::set<size_t> last;

  bool captured() const { return capture && !capture->ended; }

  // allow spoils the capture unless a call is one that it can take.
  void allow(bool holds, hipError_t otherwise = hipErrorStreamCaptureUnsupported) const {
    if (!captured()) return;
    require(!capture->spoilt, hipErrorStreamCaptureInvalidated);
    capture->spoilt = !holds;
    require(holds, otherwise);
  }
};

struct Event {
  bool timed = false, recorded = false, awaited = false;
  std::chrono::steady_clock::time_point time;
  Position position;
};

constexpr int lowestPriority = 1, highestPriority = -1;

inline Handles<hipStream_t, Position> streams;
inline Handles<hipEvent_t, Event> events;

inline Position& positionOf(hipStream_t stream) {
  static Position neverCaptured;
  return stream ? streams[stream] : neverCaptured;
}

inline void enqueue(hipStream_t stream, Work work) {
  Position& at = positionOf(stream);
  if (!at.captured()) return work.run();
  at.allow(true);
  at.capture->nodes.push_back({std::move(work), at.last});
  at.last = {at.capture->nodes.size() - 1};
}

inline void record(hipEvent_t event, hipStream_t stream) {
  require(events.deviceOf(event) == streams.deviceOf(stream), hipErrorInvalidHandle);
  events[event] = {events[event].timed, true, false, eventTime(), positionOf(stream)};
}

inline Work hostWork(hipHostFn_t function, void* data) {
  require(function);
  return {"host", [=] {
            std::thread([=] {
              inHostFunction = true;
              function(data);
            }).join();
          }};
}

extern "C" {

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return api(__func__, [&] {
    require(flags == hipStreamDefault || flags == hipStreamNonBlocking);
    *stream = streams.add({});
  });
}

hipError_t hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return api(__func__, [&] { *lowest = lowestPriority, *highest = highestPriority; });
}

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  return api(__func__, [&] {
    require(flags == hipStreamDefault || flags == hipStreamNonBlocking);
    insist(highestPriority <= priority && priority <= lowestPriority, "a priority out of range, which the real runtime silently changes");
    *stream = streams.add({});
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return api(__func__, [&] { streams.remove(stream); });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return api(__func__, [&] {
    positionOf(stream).allow(false);
    state().busy = false;
  });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return api(__func__, [&] {
    positionOf(stream).allow(false);
    require(!state().busy, hipErrorNotReady);
  });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return api(__func__, [&] {
    Position &waiter = positionOf(stream), &awaited = events[event].position;
    require(flags == 0);
    if (!awaited.captured()) return waiter.allow(!events[event].recorded, hipErrorStreamCaptureIsolation);
    awaited.allow(stream, hipErrorStreamCaptureImplicit);
    waiter.allow(waiter.capture == awaited.capture, hipErrorStreamCaptureMerge);
    insist(!waiter.captured() || stream == waiter.capture->origin,
           "a stream that a capture already has waits for an event, and a ring of those crashes ROCm 7.2");
    if (!waiter.captured()) waiter = awaited;
    waiter.last.insert(awaited.last.begin(), awaited.last.end());
  });
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return api(__func__, [&] { enqueue(stream, hostWork(function, data)); });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return api(__func__, [&] {
    require(!(flags & ~(hipEventBlockingSync | hipEventDisableTiming)));
    *event = events.add({!(flags & hipEventDisableTiming), false, false, {}, {}});
  });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return api(__func__, [&] { events.remove(event); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return api(__func__, [&] { record(event, stream); });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return api(__func__, [&] {
    events[event].position.allow(false, hipErrorCapturedEvent);
    events[event].awaited = true;
    state().busy = false;
  });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return api(__func__, [&] { require(!events[event].recorded || !state().busy, hipErrorNotReady); });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t from, hipEvent_t to) {
  return api(__func__, [&] {
    const Event &start = events[from], &stop = events[to];
    require(start.timed && stop.timed && start.recorded && stop.recorded, hipErrorInvalidHandle);
    require(events.deviceOf(from) == events.deviceOf(to), hipErrorInvalidHandle);
    require(stop.awaited || !state().busy, hipErrorNotReady);
    *milliseconds = std::chrono::duration<float, std::milli>(stop.time - start.time).count();
  });
}
}
