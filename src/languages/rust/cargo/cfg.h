// Which code a build for Linux on amd64 compiles.
#pragma once

#include <map>
#include <set>
#include <string>

#include "languages/rust/cargo/packages.h"
#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

// Of code that needs both, and of code that needs either.
[[nodiscard]] LeftOut both(LeftOut first, LeftOut second);
[[nodiscard]] LeftOut either(LeftOut first, LeftOut second);
[[nodiscard]] inline bool may_be_on(LeftOut why) {
  return why == LeftOut::kNo || why == LeftOut::kCfgUnknown;
}

class Cfg {
 public:
  // Throws Error for a --cfg that rustc would refuse.
  explicit Cfg(const Sources& sources);

  // Of what stands under `#[cfg(predicate)]`, and of what stands under its opposite.
  [[nodiscard]] LeftOut where(Tokens predicate, const Package& package);
  [[nodiscard]] LeftOut unless(Tokens predicate, const Package& package);
  [[nodiscard]] LeftOut of_tests() const;

 private:
  enum class Truth { kFalse, kUnknown, kTrue };

  [[nodiscard]] LeftOut judge(Tokens predicate, const Package& package, Truth wanted);
  [[nodiscard]] Truth evaluate(Tokens predicate, const Package& package, bool is_test);
  [[nodiscard]] Truth option(StringRef name, const std::string& value, const Package& package);
  [[nodiscard]] bool may_be_set(StringRef name, const Package& package);

  const FileSystem& files_;
  std::map<std::string, std::set<std::string>, std::less<>> given_;  // "" for a bare name
  std::map<std::string, std::set<std::string, std::less<>>> words_;  // of each setter
};

}  // namespace assertcat::rust
