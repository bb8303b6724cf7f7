#include "languages/cpp/index/system_wrappers.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {
namespace {

bool wraps_assertion(std::string_view definitions, const MacroIndex& macros) {
  bool wraps = false;
  for_each_hash_line(definitions, [&](const Directive& definition) {
    for_each_word(definition.rest, [&](std::string_view word) {
      wraps |= macros.watched().role_of(word) == WatchedWords::Role::kMayAssert &&
               !macros.call_behind(word).empty() && word != definition.first_word();
    });
  });
  return wraps;
}

}  // namespace

bool adopt_system_wrappers(Prefiltered& prefiltered, const MacroIndex& macros) {
  IncludeGraph& graph = prefiltered.graph;
  std::vector<const File*> adopted;
  for (const auto& [file, definitions, calls_sdk] : prefiltered.system_headers) {
    if (graph[*file].system && (calls_sdk || wraps_assertion(definitions, macros)))
      adopted.push_back(file);
  }
  if (adopted.empty()) return false;
  llvm::DenseMap<const File*, std::vector<const File*>> includers;
  for (const SystemHeader& includer : prefiltered.system_headers) {
    for (const File* header : graph[*includer.file].includes)
      includers[header].push_back(includer.file);
  }
  while (!adopted.empty()) {
    const File* file = adopted.back();
    adopted.pop_back();
    if (std::exchange(graph.edit(*file).system, false))
      llvm::append_range(adopted, includers[file]);
  }
  return true;
}

}  // namespace assertcat::cpp
