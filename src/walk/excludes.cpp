#include "walk/excludes.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/error.h"
#include "trees/path.h"

namespace assertcat {
namespace {

constexpr size_t kMaxAlternatives = 1024;

// Globs that together mean the same, with one construct fewer that may span a "/". Empty if there
// is no such construct.
std::vector<std::string> alternatives_of(llvm::StringRef glob) {
  std::vector<std::string> globs;
  for (size_t at = 0; at < glob.size() && globs.empty(); ++at) {
    const std::string before = glob.take_front(at).str();
    llvm::StringRef rest = glob.drop_front(at);
    if (rest.starts_with("\\")) {
      ++at;
    } else if (rest.starts_with("[")) {
      at = std::min(glob.find(']', at + 2), glob.size());
    } else if (rest.consume_front("{")) {
      const auto [choices, after] = rest.split('}');
      if (!rest.contains('}') || !choices.contains(',')) continue;
      for (const llvm::StringRef choice : llvm::split(choices, ',')) {
        globs.push_back(before + choice.str() + after.str());
      }
    } else if (rest.consume_front("**")) {
      const std::string after = rest.ltrim('*').str();
      const bool is_whole_name =
          (before.empty() || before.ends_with('/')) && (after.empty() || after.starts_with('/'));
      if (!is_whole_name) {
        globs = {fmt::format("{}*{}", before, after), fmt::format("{}*/**/*{}", before, after)};
      }
      at = glob.size() - after.size();
    }
  }
  return globs;
}

// Only the last "**" that was passed ever needs to take one more name.
bool matches(std::span<const std::optional<llvm::GlobPattern>> pattern,
             std::span<const llvm::StringRef> names) {
  size_t part = 0;
  size_t name = 0;
  std::optional<std::pair<size_t, size_t>> resume;
  while (name < names.size()) {
    if (part < pattern.size() && !pattern[part]) {
      resume = {++part, name};
    } else if (part < pattern.size() && pattern[part]->match(names[name])) {
      ++part;
      ++name;
    } else if (resume) {
      part = resume->first;
      name = ++resume->second;
    } else {
      return false;
    }
  }
  return std::ranges::none_of(pattern.subspan(part), [](const auto& rest) { return !!rest; });
}

}  // namespace

Excludes::Excludes(const std::vector<std::string>& globs) {
  for (const std::string& given : globs) {
    llvm::StringRef glob = given;
    const bool has_dot = glob.consume_front("./");
    glob = glob.rtrim('/');
    std::vector<std::string> pending = {(has_dot || glob.contains('/') ? "" : "**/") + glob.str()};
    for (size_t next = 0; next < pending.size(); ++next) {
      if (next > kMaxAlternatives) {
        throw Error(fmt::format("cannot exclude {}: it has too many alternatives", given));
      }
      const std::vector<std::string> simpler = alternatives_of(pending[next]);
      if (simpler.empty()) add(pending[next], given);
      llvm::append_range(pending, simpler);
    }
  }
}

void Excludes::add(const std::string& glob, const std::string& as_given) {
  if (glob.find_first_of("*?[{\\") == std::string::npos) {
    whole_paths_.insert(glob);
    return;
  }
  Pattern pattern;
  for (const llvm::StringRef name : llvm::split(texts_.emplace_back(glob), '/')) {
    if (name.starts_with("**")) {
      pattern.emplace_back();
      continue;
    }
    auto part = llvm::GlobPattern::create(name, kMaxAlternatives);
    if (!part) {
      throw Error(fmt::format("cannot exclude {}: {}", as_given, toString(part.takeError())));
    }
    pattern.emplace_back(std::move(*part));
  }
  if (pattern.size() == 2 && !pattern[0] && pattern[1]) {
    last_names_.push_back(std::move(*pattern[1]));
  } else {
    patterns_.push_back(std::move(pattern));
  }
}

bool Excludes::match(std::string_view path) const {
  if (!whole_paths_.empty() && whole_paths_.contains(path)) return true;
  for (const llvm::GlobPattern& name : last_names_) {
    if (name.match(file_name_of(path))) return true;
  }
  if (patterns_.empty()) return false;
  llvm::SmallVector<llvm::StringRef, 16> names;
  llvm::StringRef(path).split(names, '/');
  return std::ranges::any_of(patterns_, [&](const Pattern& each) { return matches(each, names); });
}

}  // namespace assertcat
