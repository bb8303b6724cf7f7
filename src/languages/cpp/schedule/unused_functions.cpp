#include "languages/cpp/schedule/unused_functions.h"

#include <atomic>

#include <llvm/ADT/StringMap.h>

#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {
namespace {

using Mentions = llvm::StringMap<std::atomic<size_t>>;

// A longer name is taken to be used.
constexpr size_t kMaxNameBytes = 128;

// Whether `##` may make the name, as in `cmd_##verb`, `noun##_free` or `noun##_##verb`.
bool may_be_pasted(llvm::StringRef name, const Mentions& mentions) {
  const auto is_written = [&](llvm::StringRef word) {
    const auto found = mentions.find(word);
    return found != mentions.end() && found->second > 0;
  };
  for (size_t size = 1; size < name.size(); ++size) {
    const llvm::StringRef head = name.take_front(size);
    const llvm::StringRef tail = name.drop_front(size);
    if (is_written(head) &&
        (head.ends_with("_") || is_written(tail) ||
         (tail.starts_with("_") && is_written("_") && is_written(tail.drop_front())))) {
      return true;
    }
  }
  return false;
}

}  // namespace

void leave_out_unused_functions(const Project& project, std::span<Reading> readings,
                                const Workers& workers) {
  Mentions mentions;  // of each name, and of its starts and ends
  for (const Reading& reading : readings) {
    for (const llvm::StringRef name : reading.static_functions) {
      for (size_t size = 1; size <= name.size() && name.size() <= kMaxNameBytes; ++size) {
        mentions.try_emplace(name.take_front(size), 0);
        mentions.try_emplace(name.take_back(size), 0);
      }
    }
  }
  if (mentions.empty()) return;
  mentions.try_emplace("_", 0);
  workers.for_each("Searching C", project.members().size(), [&](size_t item, unsigned) {
    const std::string text = project.files().read(*project.members()[item]).text;
    for_each_word(text, [&](std::string_view word) {
      const auto found = mentions.find(word);
      if (found == mentions.end()) return;
      // In `TEST(name) {`, the macro may use the name as well as define it.
      const llvm::StringRef rest = llvm::StringRef(text).substr(word.data() - text.data());
      found->second += rest.substr(word.size()).ltrim().starts_with("(") ? 1 : 2;
    });
  });
  for (Reading& reading : readings) {
    for (Site& site : reading.catalog.sites) {
      const auto found = mentions.find(site.function);
      if (site.in_manifest() && reading.static_functions.contains(site.function) &&
          found != mentions.end() && found->second == 1 &&
          !may_be_pasted(site.function, mentions)) {
        site.left_out = LeftOut::kNotLinked;
      }
    }
  }
}

}  // namespace assertcat::cpp
