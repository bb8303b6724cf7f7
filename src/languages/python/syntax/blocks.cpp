#include "languages/python/syntax/blocks.h"

#include "languages/python/syntax/scopes.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {

int first_clause(const Module& module, int line) {
  const std::span<const Line> lines = module.lines();
  const int parent = lines[line].parent;
  if (lines[line].kind == LineKind::kCase) return parent + 1;
  while (lines[line].continues_statement() && line > parent + 1) {
    --line;
    while (lines[line].parent != parent) line = lines[line].parent;
  }
  return line;
}

int end_of_statement(const Module& module, int first) {
  const std::span<const Line> lines = module.lines();
  int end = lines[first].after;
  while (end < std::ssize(lines) && lines[end].parent == lines[first].parent &&
         lines[end].continues_statement()) {
    end = lines[end].after;
  }
  return end;
}

LineKind effective_kind(const Module& module, int line) {
  const std::string_view text = module.text_of_lines(line, line + 1);
  const auto calls = [&](std::string_view name) { return text.starts_with(name); };
  const bool exits = calls("sys.exit(") || calls("exit(") || calls("quit(") || calls("os._exit(");
  return exits ? LineKind::kRaise : module.lines()[line].kind;
}

bool is_jump(const Module& module, int line) {
  const LineKind kind = effective_kind(module, line);
  return kind >= LineKind::kAssert && kind <= LineKind::kContinue;
}

int loop_around(const Module& module, int line) {
  const std::span<const Line> lines = module.lines();
  for (int at = line; at != kNoLine; at = lines[at].parent) {
    if (lines[at].is_loop()) return at;
    if (at != line && lines[at].kind == LineKind::kDef) break;
  }
  return kNoLine;
}

bool catches(const Module& module, int line) {
  const std::span<const Line> lines = module.lines();
  if (lines[line].kind == LineKind::kWith) {
    return contains(module.text_of_lines(line, line + 1), "suppress");
  }
  const int next = lines[line].after;
  return lines[line].kind == LineKind::kTry && next < std::ssize(lines) &&
         lines[next].kind == LineKind::kExcept;
}

bool is_generator(const Node& function) {
  Module& module = *function.module;
  const int end = module.lines()[function.line].after;
  if (!contains(module.text_of_lines(function.line, end), "yield")) return false;
  const auto yields = [&](const Node& node) {
    return node.is(NodeKind::kYield) && scope_of(node).function() == body_of(function);
  };
  for (int line = function.line; line < end; ++line) {
    if (module.statement(line).any(yields)) return true;
  }
  return false;
}

bool is_async(const Node& function) {
  const llvm::StringRef text = function.module->source().text;
  return function.is(NodeKind::kDef) &&
         text.take_front(function.begin).rtrim(" \t").ends_with("async");
}

}  // namespace assertcat::python
