// What byte searches alone can tell of a file. They err only towards saying too much, since they
// take comments and strings for code.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace assertcat::python {

struct Glance {
  // Hashes of the words in its import statements, sorted. A relative import adds the names of the
  // folders that it means.
  std::vector<uint32_t> import_words;
  bool imports_sdk = false;
  bool names_sdk = false;
  // It names the SDK, or may get an assertion under its own name from another module.
  bool may_assert = false;
};

[[nodiscard]] Glance glance_at(std::string_view bytes, std::string_view real_path);

}  // namespace assertcat::python
