// The kernels that the runtime can run: twins of those in devicetest/kernels, each for a whole grid.
#pragma once

#include "program.h"
#include "texture.h"

struct Dispatch {
  const Kernel& kernel;
  dim3 grid, block;
  size_t shared;
  std::vector<char> args;

  template <class T>
  T arg(size_t n) const {
    insist(kernel.params.at(n).second == sizeof(T), "a kernel's parameter differs from its twin's");
    return load<T>(&args[kernel.params[n].first]);
  }

  // element is the index-th T that the n-th argument points to.
  template <class T>
  T& element(size_t n, size_t index = 0) const {
    require(reaches(kernel.program->device, arg<Address>(n)), hipErrorIllegalAddress);
    return *reinterpret_cast<T*>(mapped.find(arg<Address>(n) + index * sizeof(T), sizeof(T), hipErrorIllegalAddress));
  }

  // global finds a variable by its mangled name, to which the compiler may have added a suffix.
  int* global(const std::string& name) const {
    auto found = kernel.program->all.lower_bound(name);
    insist(found != kernel.program->all.end() && found->first.rfind(name, 0) == 0, "a twin's global is not in the code");
    return reinterpret_cast<int*>(&kernel.program->segments[found->second.st_value]);
  }
};

struct Triple {
  signed char c;
  short s;
  int i;
};

inline const std::map<std::string, void (*)(const Dispatch&)> twins = {
    {"nothing", [](const Dispatch&) {}},
    {"add",
     [](const Dispatch& d) {
       long threads = long(d.grid.x) * d.block.x;
       for (long i = 0; i < threads && i < d.arg<int>(3); i++) {
         d.element<unsigned>(2, i) = d.element<unsigned>(0, i) + d.element<unsigned>(1, i);
       }
     }},
    {"mixed",
     [](const Dispatch& d) {
       auto t = d.arg<Triple>(4);
       d.element<int>(0) =
           d.arg<signed char>(1) + d.arg<short>(2) + d.arg<int>(3) + t.c + t.s + t.i + int(d.arg<double>(5)) + d.arg<signed char>(6);
     }},
    {"shape",
     [](const Dispatch& d) {
       unsigned extents[] = {d.grid.x, d.grid.y, d.grid.z, d.block.x, d.block.y, d.block.z};
       for (int n = 0; n < 6; n++) d.element<unsigned>(0, n) = extents[n];
     }},
    {"bump",
     [](const Dispatch& d) {
       *d.global("counter") += d.global("steps")[1];
       d.element<int>(0) += 10;
       *d.global("_ZL6hidden") += *d.global("counter");
       d.global("_ZL6secret")[1] += d.global("_ZL6secret")[0];
     }},
    {"stage",
     [](const Dispatch& d) {
       require(d.arg<int>(1) * sizeof(int) <= d.shared, hipErrorIllegalAddress);
       d.element<int>(0) = d.arg<int>(1) + 255;
     }},
    {"bounded", [](const Dispatch& d) { d.element<int>(0) = d.block.x; }},
    {"gather",
     [](const Dispatch& d) {
       d.element<unsigned>(0) += d.grid.x;
       d.element<unsigned>(0, 1) += d.grid.x;
     }},
    {"fetch", [](const Dispatch& d) { d.element<int>(0) = load<int>(textureOf(d.arg<hipTextureObject_t>(1)).texel(d.arg<int>(2), 0, 0)); }},
    {"sample", [](const Dispatch& d) { d.element<float>(0) = textureOf(d.arg<hipTextureObject_t>(1)).sample(d.arg<float>(2), d.arg<float>(3), 0); }},
    {"sample_layer",
     [](const Dispatch& d) { d.element<float>(0) = textureOf(d.arg<hipTextureObject_t>(1)).sample(d.arg<float>(2), 0.5, d.arg<int>(3)); }},
    {"paint",
     [](const Dispatch& d) {
       int value = d.arg<int>(3);
       memcpy(surfaceOf(d.arg<hipSurfaceObject_t>(0)).texel(d.arg<int>(1), d.arg<int>(2), 0), &value, sizeof value);
     }},
    {"say", [](const Dispatch& d) { printf("the kernel says %d\n", d.arg<int>(0)); }},
    {"demand", [](const Dispatch& d) { require(d.arg<int>(0) > 0, hipErrorAssert); }},
};
