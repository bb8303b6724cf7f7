#include "walk/excludes.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/error.h"

namespace assertcat {

Excludes::Excludes(const std::vector<std::string>& globs) {
  for (llvm::StringRef glob : globs) {
    const bool anchored = glob.consume_front("./");
    glob = glob.rtrim('/');
    if (glob.consume_front("**/") || !(anchored || glob.contains('/'))) {
      texts_.push_back("*/" + glob.str());
    }
    texts_.push_back(glob.str());
  }
  for (const std::string& text : texts_) {
    constexpr size_t kMaxBraceAlternatives = 1024;
    auto pattern = llvm::GlobPattern::create(text, kMaxBraceAlternatives);
    if (!pattern) {
      throw Error(fmt::format("cannot exclude {}: {}", text, toString(pattern.takeError())));
    }
    patterns_.push_back(std::move(*pattern));
  }
}

bool Excludes::match(std::string_view path) const {
  return std::ranges::any_of(patterns_, [&](const auto& pattern) { return pattern.match(path); });
}

}  // namespace assertcat
