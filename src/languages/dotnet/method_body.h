// A method's header and exception clauses (ECMA-335 II.25.4), and its signature (II.23.2). Bad
// bytes throw bytecode::Unreadable.
#pragma once

#include <string_view>
#include <vector>

#include "languages/dotnet/metadata.h"
#include "languages/dotnet/pe_file.h"

namespace assertcat::dotnet {

struct Range {
  uint32_t start = 0;
  uint32_t end = UINT32_MAX;

  [[nodiscard]] bool holds(uint32_t offset) const { return offset >= start && offset < end; }
};

struct Clause {
  enum class Type { kCatch = 0, kFilter = 1, kFinally = 2, kFault = 4 };

  Type type = Type::kCatch;
  Range guarded;
  Range handler;
  uint32_t filter_start = 0;  // a filter ends where its handler starts
};

struct MethodBody {
  std::string_view instructions;  // empty for an abstract, external or native method
  std::vector<Clause> clauses;
};

[[nodiscard]] MethodBody read_body(const PeFile& file, const Metadata& metadata, Token method);

struct Signature {
  uint32_t parameters = 0;
  bool has_this = false;  // besides the parameters
  bool returns = false;
};

// The generic method that a MethodSpec instantiates; any other token stays as it is.
[[nodiscard]] Token generic_method(const Metadata& metadata, Token token);

// Of anything that a call instruction can name.
[[nodiscard]] Signature signature_of(const Metadata& metadata, Token callee);

}  // namespace assertcat::dotnet
