// What tests of a machine's health can plant. Devices are named by their physical numbers.
//
//   HIPTEST_LINKS=25,25,3   the devices are of one model, and events count only copies, at these GB/s
//   HIPTEST_FLIP=1          each large copy to that device has bit 9 of its first word wrong
//   HIPTEST_LOSE=1:FILE     that device is lost at its first timed copy. FILE is then made, which keeps it lost
//   HIPTEST_MUTE=1          that device has no properties
#pragma once

#include <chrono>

#include "state.h"

inline bool isPlantedOn(const char* variable, int physicalDevice) {
  return !setting(variable).empty() && atoi(setting(variable).c_str()) == physicalDevice;
}

inline std::chrono::steady_clock::time_point linkClock;

inline std::chrono::steady_clock::time_point eventTime() {
  if (isPlantedOn("HIPTEST_LOSE", state().devices[currentDevice])) {
    std::string lose = setting("HIPTEST_LOSE");
    close(open(lose.substr(lose.find(':') + 1).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  }
  return setting("HIPTEST_LINKS").empty() ? std::chrono::steady_clock::now() : linkClock;
}

// crossLink follows a copy whose bytes now lie at `to`.
inline void crossLink(void* to, size_t size, bool toDevice) {
  int device = state().devices[currentDevice];
  if (isPlantedOn("HIPTEST_LOSE", device)) {
    std::string lose = setting("HIPTEST_LOSE");
    if (access(lose.substr(lose.find(':') + 1).c_str(), F_OK) == 0) state().fault = hipErrorNoDevice;
  }
  if (isPlantedOn("HIPTEST_FLIP", device) && toDevice && size > 8192) static_cast<char*>(to)[1] ^= 2;
  double rates[3];
  if (sscanf(setting("HIPTEST_LINKS").c_str(), "%lf,%lf,%lf", &rates[0], &rates[1], &rates[2]) == 3) {
    linkClock += std::chrono::nanoseconds(long(size / rates[device]));
  }
}

// wear changes what a device says of itself.
inline void wear(hipDeviceProp_t* properties, int physicalDevice) {
  require(!isPlantedOn("HIPTEST_MUTE", physicalDevice), hipErrorUnknown);
  if (!setting("HIPTEST_LINKS").empty()) strcpy(properties->name, "Strict GPU");
}
