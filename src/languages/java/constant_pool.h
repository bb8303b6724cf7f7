// A class file's constants (JVMS 4.4). Texts are views of the file, in its modified UTF-8. A wrong
// index or tag throws bytecode::Unreadable.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "languages/bytecode/reader.h"

namespace assertcat::java {

using Reader = bytecode::BigEndianReader;

enum class Tag : uint8_t {
  kNone = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kField = 9,
  kMethod = 10,
  kInterfaceMethod = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
  kModule = 19,
  kPackage = 20,
};

struct Member {
  std::string_view owner;  // empty for a dynamic constant or call site
  std::string_view name;
  std::string_view descriptor;
};

class ConstantPool {
 public:
  ConstantPool() = default;
  // Reads from the pool's count to its end.
  ConstantPool(std::string_view file, Reader& reader);

  [[nodiscard]] size_t size() const { return offsets_.size(); }
  [[nodiscard]] Tag tag(size_t index) const;

  [[nodiscard]] std::string_view utf8(size_t index) const;
  [[nodiscard]] std::string_view class_name(size_t index) const;
  [[nodiscard]] std::string_view string(size_t index) const;
  // Of a field, a method, or a dynamic constant or call site.
  [[nodiscard]] Member member(size_t index) const;
  // The index of the member that a method handle stands for.
  [[nodiscard]] uint16_t handle_target(size_t index) const;
  [[nodiscard]] uint16_t bootstrap_number(size_t index) const;

 private:
  [[nodiscard]] Reader body(size_t index, Tag expected) const;

  std::string_view file_;
  std::vector<uint32_t> offsets_;  // of each tag; 0 for an index that is not used
};

// From modified UTF-8 to valid UTF-8.
[[nodiscard]] std::string decode(std::string_view text);

}  // namespace assertcat::java
