#include "languages/python/syntax/line_filters.h"

#include "languages/python/syntax/words.h"

namespace assertcat::python {

bool may_store_attribute(const Module& module, int line, std::string_view name) {
  const llvm::StringRef statement = module.text_of_lines(line, line + 1);
  const size_t last_equals = statement.rfind('=');
  for (size_t at = 0; (at = find_word(statement, name, at)) != std::string::npos; ++at) {
    const llvm::StringRef before = statement.take_front(at).rtrim(" \t\f");
    const llvm::StringRef next = statement.substr(at + name.size(), 1);
    if ((!before.ends_with(".") && !before.ends_with("\n")) || next == "(" || next == "[") continue;
    const auto has = [&](std::string_view word) {
      return find_word(statement, word) != std::string::npos;
    };
    return (last_equals != std::string::npos && last_equals > at) || has("for") || has("as") ||
           has("del");
  }
  return false;
}

bool may_give_attribute(const Module& module, int line, std::string_view name) {
  const std::span<const Line> lines = module.lines();
  int outer = lines[line].parent;
  while (outer != kNoLine && !lines[outer].opens_scope()) outer = lines[outer].parent;
  return (outer != kNoLine && lines[outer].kind == LineKind::kClass) ||
         may_store_attribute(module, line, name);
}

bool may_define_function(const Module& module, int line, std::string_view name) {
  return module.lines()[line].kind == LineKind::kDef && module.defined_name(line) == name;
}

}  // namespace assertcat::python
