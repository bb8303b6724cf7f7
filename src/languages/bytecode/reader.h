// Bounds-checked reading of binary formats. A reader that meets bad bytes throws Unreadable, and
// the front end turns that into an observation about the smallest part that it can skip.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include <llvm/Support/Endian.h>

namespace assertcat::bytecode {

// The text is a clause, as an Observation's detail is.
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "the `what` is truncated or corrupt".
[[noreturn]] void throw_corrupt(std::string_view what);

// Half of a surrogate pair becomes U+FFFD.
[[nodiscard]] std::string to_utf8(std::u16string_view text);

template <llvm::endianness kOrder>
class Reader {
 public:
  // `what` names the bytes in errors, and is static text.
  Reader(std::string_view bytes, std::string_view what, uint64_t position = 0)
      : bytes_(bytes), what_(what) {
    skip(position);
  }

  [[nodiscard]] size_t position() const { return position_; }
  [[nodiscard]] bool at_end() const { return position_ == bytes_.size(); }

  std::string_view take(uint64_t count) {
    if (count > bytes_.size() - position_) throw_corrupt(what_);
    position_ += count;
    return {bytes_.data() + position_ - count, count};
  }
  void skip(uint64_t count) { take(count); }
  void align_to_four() { skip(-position_ % 4); }

  uint8_t u8() { return number<uint8_t>(); }
  uint16_t u16() { return number<uint16_t>(); }
  uint32_t u32() { return number<uint32_t>(); }
  uint64_t u64() { return number<uint64_t>(); }

  template <class T>
  T number() {
    return llvm::support::endian::read<T, kOrder>(take(sizeof(T)).data());
  }

 private:
  std::string_view bytes_;
  std::string_view what_;
  size_t position_ = 0;
};

using BigEndianReader = Reader<llvm::endianness::big>;
using LittleEndianReader = Reader<llvm::endianness::little>;

}  // namespace assertcat::bytecode
