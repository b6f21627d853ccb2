// A loaded code object. Like the real loader, this one trusts the sizes that it reads.
#pragma once

#include <elf.h>

#include "memory.h"
#include "metadata.h"

constexpr unsigned gfx90a = 0x3f, metadataNote = 32, relative64 = 13;

template <class T>
T load(const char* at) {
  T value;
  memcpy(&value, at, sizeof value);
  return value;
}

inline bool isBundle(const char* image) { return !strncmp(image, "__CLANG_OFFLOAD_BUNDLE__", 24); }

// unbundle returns the device's code object.
inline const char* unbundle(const char* image) {
  if (!isBundle(image)) return image;
  const char* entry = image + 32;
  for (auto count = load<uint64_t>(image + 24); count--;) {
    std::string id(entry + 24, load<uint64_t>(entry + 16));
    if (id.rfind("hipv4-amdgcn-amd-amdhsa--gfx90a", 0) == 0) return image + load<uint64_t>(entry);
    entry += 24 + id.size();
  }
  throw hipErrorNoBinaryForGpu;
}

struct Program;

struct Kernel {
  Program* program;
  std::string name;
  Packed metadata;
  std::vector<std::pair<size_t, size_t>> params;  // offset and size
};

struct Program {
  std::vector<char> segments;
  Address base = 0;
  int device = currentDevice;
  std::map<std::string, Elf64_Sym> exported, all;
  std::map<std::string, Kernel> kernels;

  explicit Program(const char* image) {
    const char* code = unbundle(image);
    require(!strncmp(code, ELFMAG, SELFMAG), hipErrorInvalidImage);
    auto header = load<Elf64_Ehdr>(code);
    require(header.e_machine == EM_AMDGPU && header.e_type == ET_DYN, hipErrorInvalidImage);
    require((header.e_flags & 0xff) == gfx90a, hipErrorNoBinaryForGpu);
    std::vector<Elf64_Shdr> sections(header.e_shnum);
    memcpy(sections.data(), code + header.e_shoff, sections.size() * sizeof(Elf64_Shdr));
    for (const auto& section : sections) {
      if (!(section.sh_flags & SHF_ALLOC)) continue;
      segments.resize(std::max(segments.size(), section.sh_addr + section.sh_size));
      if (section.sh_type != SHT_NOBITS) memcpy(segments.data() + section.sh_addr, code + section.sh_offset, section.sh_size);
    }
    base = reserve(segments.size());
    for (const auto& section : sections) {
      const char *start = code + section.sh_offset, *linked = code + sections[section.sh_link].sh_offset;
      if (section.sh_type == SHT_DYNSYM) readSymbols(exported, start, section.sh_size, linked);
      if (section.sh_type == SHT_SYMTAB) readSymbols(all, start, section.sh_size, linked);
      if (section.sh_type == SHT_RELA) relocate(start, section.sh_size, linked);
      if (section.sh_type == SHT_NOTE) readKernels(start);
    }
    mapped.add(base, segments.data(), segments.size());
  }

  Program(const Program&) = delete;

  ~Program() {
    mapped.remove(base, segments.size());
    copyable.remove(base, segments.size());
  }

  // expose returns a global's address, and lets copies reach it.
  void* expose(const std::string& name) {
    const Elf64_Sym& symbol = exported.at(name);
    copyable.add(base + symbol.st_value, segments.data() + symbol.st_value, symbol.st_size);
    return reinterpret_cast<void*>(base + symbol.st_value);
  }

 private:
  static void readSymbols(std::map<std::string, Elf64_Sym>& into, const char* table, size_t size, const char* names) {
    for (size_t at = 0; at < size; at += sizeof(Elf64_Sym)) {
      auto symbol = load<Elf64_Sym>(table + at);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT) into[names + symbol.st_name] = symbol;
    }
  }

  void relocate(const char* table, size_t size, const char* symbols) {
    for (size_t at = 0; at < size; at += sizeof(Elf64_Rela)) {
      auto relocation = load<Elf64_Rela>(table + at);
      Address target = base + relocation.r_addend;
      if (ELF64_R_TYPE(relocation.r_info) != relative64) {
        target += load<Elf64_Sym>(symbols + ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym)).st_value;
      }
      memcpy(&segments[relocation.r_offset], &target, sizeof target);
    }
  }

  void readKernels(const char* note) {
    auto header = load<Elf64_Nhdr>(note);
    require(header.n_type == metadataNote, hipErrorInvalidImage);
    auto at = reinterpret_cast<const unsigned char*>(note) + sizeof header + (header.n_namesz + 3) / 4 * 4;
    Packed metadata = unpack(at);
    for (const Packed& entry : metadata["amdhsa.kernels"].items) {
      Kernel kernel{this, entry[".name"].text, entry, {}};
      for (const Packed& arg : entry[".args"].items) {
        if (arg[".value_kind"].text.rfind("hidden_", 0) != 0) kernel.params.push_back({arg[".offset"].number, arg[".size"].number});
      }
      kernels[kernel.name] = kernel;
    }
  }
};
