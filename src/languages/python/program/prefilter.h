// What byte searches alone can tell of a file. They err only towards saying too much, since they
// take comments and strings for code.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace assertcat::python {

struct Prefiltered {
  // Hashes of the words in its import statements, sorted. A relative import adds the names of the
  // folders that it means.
  std::vector<uint32_t> import_words;
  bool has_star_import = false;
  bool imports_sdk = false;
  bool names_sdk = false;
  // It names the SDK, or may get an assertion under its own name from another module.
  bool may_assert = false;
};

[[nodiscard]] Prefiltered prefilter(std::string_view bytes, std::string_view real_path);

// Hashes of the top-level names that a file imports, sorted. It costs one search.
[[nodiscard]] std::vector<uint32_t> imported_packages(std::string_view bytes);

}  // namespace assertcat::python
