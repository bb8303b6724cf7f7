// The layout of a class file (JVMS 4). Views point into its bytes, and bad bytes throw
// bytecode::Unreadable.
#pragma once

#include <string_view>
#include <vector>

#include "languages/bytecode/code.h"
#include "languages/java/constant_pool.h"

namespace assertcat::java {

inline constexpr std::string_view kClassMagic = "\xCA\xFE\xBA\xBE";

struct Method {
  bool synthetic = false;
  uint16_t name = 0;  // in the pool, as is the descriptor
  uint16_t descriptor = 0;
  std::string_view attributes;  // from their count on
};

struct ClassFile {
  ConstantPool pool;
  std::string_view name;  // "shop/Bank$Vault"
  std::vector<Method> methods;
  std::string_view attributes;

  // Empty if there is none of this name.
  [[nodiscard]] std::string_view attribute(std::string_view wanted) const;
};

struct LineStart {
  uint16_t offset = 0;
  uint16_t line = 0;
};

struct MethodBody {
  std::string_view instructions;  // empty for an abstract or native method
  std::vector<bytecode::Handler> handlers;
  std::vector<LineStart> lines;  // by offset

  // 0 if the class was compiled without lines.
  [[nodiscard]] int line_at(uint32_t offset) const;
};

// The oldest Java that can load the class, as in 17; 0 for other bytes.
[[nodiscard]] int release_of(std::string_view bytes);

// Walks the whole file, so that one which was cut short is always noticed, but decodes little.
[[nodiscard]] ClassFile read_class(std::string_view bytes);
[[nodiscard]] MethodBody read_body(const ClassFile& file, const Method& method);
// For each bootstrap method, the members that the method handles among its arguments stand for.
[[nodiscard]] std::vector<std::vector<uint16_t>> read_bootstrap_targets(const ClassFile& file);

}  // namespace assertcat::java
