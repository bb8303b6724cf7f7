#include "trees/dockerfile/ignore_file.h"

#include <fnmatch.h>

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "source/source_text.h"

namespace assertcat::dockerfile {
namespace {

// The last character of every name that it matches, or 0 if they may differ.
char ending_of(const std::string& pattern) {
  const char last = pattern.back();
  return last == '*' || last == '?' || last == ']' ? '\0' : last;
}

// Most names are ruled out by their last character, or by their first.
bool may_match(const std::string& pattern, const std::string& name) {
  if (pattern.empty()) return true;
  const char first = pattern.front();
  const char ending = ending_of(pattern);
  return (ending == 0 || name.ends_with(ending)) &&
         (first == '*' || first == '?' || first == '[' || first == '\\' || name.starts_with(first));
}

// From the end, where most paths differ. Only the last "**" passed ever needs one more name.
bool matches(std::span<const std::string> pattern, std::span<const std::string> names) {
  size_t part = pattern.size();
  size_t name = names.size();
  std::optional<std::pair<size_t, size_t>> resume;
  while (name > 0) {
    if (part > 0 && pattern[part - 1] == "**") {
      resume = {--part, name};
    } else if (part > 0 && name_matches(pattern[part - 1], names[name - 1])) {
      --part;
      --name;
    } else if (resume) {
      part = resume->first;
      name = --resume->second;
    } else {
      return false;
    }
  }
  return std::ranges::all_of(pattern.first(part), [](const auto& rest) { return rest == "**"; });
}

// Docker makes a regular expression of it, in which only "^" negates a class.
std::string as_docker_reads(llvm::StringRef name) {
  return llvm::join(llvm::to_vector(llvm::split(name, "[!")), "[\\!");
}

}  // namespace

bool name_matches(const std::string& pattern, const std::string& name) {
  if (!may_match(pattern, name)) return false;
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

IgnoreFile::IgnoreFile(std::string text, Dialect dialect) {
  const bool is_git = dialect == Dialect::kGit;
  const SourceText source = normalize_source(std::move(text));
  // Both read bytes, so no such pattern matches.
  if (source.was_utf16) return;
  for (llvm::StringRef line : llvm::split(source.text, '\n')) {
    if (line.starts_with("#")) continue;
    line = is_git ? line.rtrim(' ') : line.trim();
    Pattern pattern{.is_exception = line.consume_front("!")};
    pattern.needs_folder = is_git && line.consume_back("/");
    if (!is_git) line = line.ltrim();
    std::vector<std::string>& names = pattern.names;
    if (is_git && !line.empty() && !line.contains('/')) names.emplace_back("**");
    for (llvm::StringRef name : llvm::split(line, '/')) {
      if (name.empty() || name == ".") continue;
      if (name == ".." && !names.empty()) {
        names.pop_back();
        continue;
      }
      if (!is_git && name.starts_with("**") && name != "**") {
        // "**.py" is any path with that ending. Anywhere else, "**" stands for whole folders.
        const bool is_ending = name == line && name.find_first_of("*?[", 2) == name.npos;
        names.emplace_back("**");
        name = name.drop_front(is_ending ? 1 : 2);
      }
      names.push_back(is_git ? name.str() : as_docker_reads(name));
    }
    if (names.empty()) continue;
    // "a/**" is what a holds, and not a itself.
    if (names.back() == "**") names.emplace_back("*");
    pattern.ending = ending_of(names.back());
    patterns_.push_back(std::move(pattern));
    if (patterns_.back().is_exception) last_exception_ = patterns_.size();
  }
}

size_t IgnoreFile::last_match(std::span<const std::string> names, bool is_folder) const {
  if (names.empty() || names.back().empty()) return 0;
  const char ending = names.back().back();
  for (size_t number = patterns_.size(); number > 0; --number) {
    const Pattern& pattern = patterns_[number - 1];
    if (pattern.ending != 0 && pattern.ending != ending) continue;
    if (!may_match(pattern.names.back(), names.back())) continue;
    if ((is_folder || !pattern.needs_folder) && matches(pattern.names, names)) return number;
  }
  return 0;
}

bool IgnoreFile::ignores(size_t match) const {
  return match > 0 && !patterns_[match - 1].is_exception;
}

}  // namespace assertcat::dockerfile
