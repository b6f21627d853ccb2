// Streams and events. Work is done as it is queued.
#pragma once

#include <chrono>

#include "state.h"

struct Event {
  bool timed = false, recorded = false, awaited = false;
  std::chrono::steady_clock::time_point time;
};

inline Handles<hipStream_t, unsigned> streams;
inline Handles<hipEvent_t, Event> events;

inline void checkStream(hipStream_t stream) {
  if (stream) streams[stream];
}

extern "C" {

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return api(__func__, [&] {
    require(flags == hipStreamDefault || flags == hipStreamNonBlocking);
    *stream = streams.add(flags);
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return api(__func__, [&] { streams.remove(stream); });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return api(__func__, [&] {
    checkStream(stream);
    state().busy = false;
  });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return api(__func__, [&] {
    checkStream(stream);
    require(!state().busy, hipErrorNotReady);
  });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return api(__func__, [&] {
    checkStream(stream);
    events[event];
    require(flags == 0);
  });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return api(__func__, [&] {
    require(!(flags & ~(hipEventBlockingSync | hipEventDisableTiming)));
    *event = events.add({!(flags & hipEventDisableTiming), false, false, {}});
  });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return api(__func__, [&] { events.remove(event); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return api(__func__, [&] {
    checkStream(stream);
    events[event] = {events[event].timed, true, false, std::chrono::steady_clock::now()};
  });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return api(__func__, [&] {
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
    require(stop.awaited || !state().busy, hipErrorNotReady);
    *milliseconds = std::chrono::duration<float, std::milli>(stop.time - start.time).count();
  });
}
}
