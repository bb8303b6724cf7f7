#include "languages/cpp/schedule/unused_functions.h"

#include <atomic>

#include <llvm/ADT/StringMap.h>

#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {

void leave_out_unused_functions(const Project& project, std::span<Reading> readings,
                                const Workers& workers) {
  llvm::StringMap<std::atomic<size_t>> mentions;
  for (const Reading& reading : readings) {
    for (const std::string& name : reading.static_functions) mentions.try_emplace(name, 0);
  }
  if (mentions.empty()) return;
  workers.for_each("Searching C", project.members().size(), [&](size_t item, unsigned) {
    for_each_word(project.files().read(*project.members()[item]).text, [&](std::string_view word) {
      if (const auto found = mentions.find(word); found != mentions.end()) ++found->second;
    });
  });
  for (Reading& reading : readings) {
    for (Site& site : reading.catalog.sites) {
      if (site.in_manifest() && reading.static_functions.contains(site.function) &&
          mentions.at(site.function) == 1) {
        site.left_out = LeftOut::kNotLinked;
      }
    }
  }
}

}  // namespace assertcat::cpp
