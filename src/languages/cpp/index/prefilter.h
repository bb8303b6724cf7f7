// The first look at the tree: searches each file's bytes, notes what it includes, and keeps no
// text.
#pragma once

#include <span>
#include <vector>

#include "languages/cpp/flags/compile_commands.h"
#include "languages/cpp/index/header_search.h"
#include "support/workers.h"

namespace assertcat::cpp {

struct SystemHeader {
  const File* file = nullptr;
  std::string definitions;  // its #define lines
  bool calls_sdk = false;
};

struct Prefiltered {
  IncludeGraph graph;  // of each source, and each file that one may include
  // The files that reach the SDK or call one of its names. Empty if nothing in the tree uses it.
  std::vector<const File*> candidates;
  AnyPath any_path;
  std::vector<SystemHeader> system_headers;
  bool uses_c_sdk = false;
};

// `common` is what the user's own options say.
[[nodiscard]] Prefiltered prefilter(Files& files, std::span<const Command> commands,
                                    const Flags& common, const Workers& workers);

// Whether `name(` stands in `text` as a word of its own, be it in a comment, for an accepted name.
[[nodiscard]] bool seems_to_call(std::string_view text,
                                 llvm::function_ref<bool(std::string_view)> accept);

// Other libraries have macros of these names too.
[[nodiscard]] inline bool is_common_name(std::string_view name) {
  return name == "ALWAYS" || name == "UNREACHABLE";
}

}  // namespace assertcat::cpp
