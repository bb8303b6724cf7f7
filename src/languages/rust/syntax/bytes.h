// Tests 64 bytes of text at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include <llvm/ADT/StringRef.h>

namespace assertcat::rust {

using Bytes = unsigned char __attribute__((ext_vector_type(16)));

inline constexpr size_t kBlockSize = 64;

// Of one byte or of `Bytes`.
constexpr auto in_range(auto bytes, unsigned char first, unsigned char last) {
  return static_cast<decltype(bytes)>(bytes - first) <= static_cast<unsigned char>(last - first);
}

constexpr auto is_word_byte(auto bytes) {
  using Type = decltype(bytes);
  return in_range(static_cast<Type>(bytes | 0x20), 'a', 'z') || in_range(bytes, '0', '9') ||
         bytes == '_' || in_range(bytes, 0x80, 0xFF);
}

// A bit for each byte of the block at `from` that passes the test. Spaces stand past the end.
[[gnu::always_inline]] inline uint64_t bits_where(llvm::StringRef text, size_t from, auto test) {
  using Flags = bool __attribute__((ext_vector_type(16)));
  std::array<char, kBlockSize> padded;
  const llvm::StringRef rest = text.substr(from);
  const char* block = rest.begin();
  if (rest.size() < kBlockSize) [[unlikely]] {
    padded.fill(' ');
    std::ranges::copy(rest, padded.begin());
    block = padded.data();
  }
  uint64_t bits = 0;
#pragma unroll
  for (size_t at = 0; at < kBlockSize; at += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, block + at, sizeof bytes);
    const Flags flags = __builtin_convertvector(test(bytes), Flags);
    bits |= uint64_t{__builtin_bit_cast(uint16_t, flags)} << at;
  }
  return bits;
}

}  // namespace assertcat::rust
