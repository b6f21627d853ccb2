// As much of MessagePack as a code object's note uses.
#pragma once

#include "state.h"

struct Packed {
  uint64_t number = 0;
  std::string text;
  std::vector<Packed> items;  // of a map: key, value, key, value

  const Packed& operator[](const char* key) const {
    static const Packed absent;
    for (size_t n = 0; n + 1 < items.size(); n += 2) {
      if (items[n].text == key) return items[n + 1];
    }
    return absent;
  }
};

inline uint64_t bigEndian(const unsigned char*& at, int bytes) {
  uint64_t number = 0;
  while (bytes--) number = number << 8 | *at++;
  return number;
}

inline Packed unpack(const unsigned char*& at) {
  Packed value;
  unsigned tag = *at++;
  uint64_t items = 0, length = 0;
  if (tag < 0x80) value.number = tag;
  else if (tag < 0x90) items = 2 * (tag & 15);
  else if (tag < 0xa0) items = tag & 15;
  else if (tag < 0xc0) length = tag & 31;
  else if (tag == 0xc2 || tag == 0xc3) value.number = tag & 1;
  else if (tag >= 0xcc && tag <= 0xcf) value.number = bigEndian(at, 1 << (tag - 0xcc));
  else if (tag >= 0xd9 && tag <= 0xdb) length = bigEndian(at, 1 << (tag - 0xd9));
  else if (tag == 0xdc) items = bigEndian(at, 2);
  else if (tag == 0xde) items = 2 * bigEndian(at, 2);
  else require(false, hipErrorInvalidImage);
  value.text.assign(reinterpret_cast<const char*>(at), length);
  at += length;
  while (items--) value.items.push_back(unpack(at));
  return value;
}
