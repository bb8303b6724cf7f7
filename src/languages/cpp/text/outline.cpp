#include "languages/cpp/text/outline.h"

#include <algorithm>
#include <span>

#include <llvm/ADT/STLExtras.h>

#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {
namespace {

using Kind = Outline::Line::Kind;

struct Placement {
  size_t offset;  // in Outline::directives
  size_t size;
  bool in_braces;
  bool follows_code;
};

void note_namespaces(RawLexer lexer, std::vector<std::string>& names) {
  for (RawToken token = lexer.next(); token.is_word() || token.is(':'); token = lexer.next()) {
    if (token.text == "namespace") return;
    if (token.is_word()) names.emplace_back(token.text);
  }
}

void note_class(RawLexer lexer, std::vector<std::string>& names) {
  const RawToken name = lexer.next();
  const RawToken after = lexer.next();
  if (name.is_word() &&
      (after.is('{') || after.text == "final" || (after.is(':') && !lexer.next().is(':')))) {
    names.emplace_back(name.text);
  }
}

// The X of "#ifndef X" or "#if !defined(X)".
std::string_view name_required_undefined(const Directive& directive) {
  if (directive.keyword == "ifndef") return directive.first_word();
  RawLexer lexer(directive.rest, RawLexer::Directives::kNo);
  if (directive.keyword != "if" || !lexer.next().is('!') || lexer.next().text != "defined")
    return {};
  RawToken name = lexer.next();
  if (name.is('(')) {
    name = lexer.next();
    lexer.next();
  }
  return lexer.next() ? "" : name.text;
}

struct Guard {
  size_t first = 0;
  size_t last = 0;
};

Guard find_guard(std::span<const Directive> directives, std::span<const Placement> lines,
                 bool ends_in_code, Outline& outline) {
  size_t first = 0;
  while (first < directives.size() && directives[first].keyword == "pragma") ++first;
  if (first + 2 >= directives.size() || lines[first].follows_code) return {};
  const std::string_view name = name_required_undefined(directives[first]);
  const Directive& second = directives[first + 1];
  if (name.empty() || second.keyword != "define" || second.first_word() != name) return {};
  size_t last = first + 1;
  for (int depth = 1; depth > 0;) {
    if (++last == directives.size()) return {};
    const std::string_view keyword = directives[last].keyword;
    if (depth == 1 && keyword.starts_with("el")) return {};
    depth += keyword.starts_with("if") ? 1 : keyword == "endif" ? -1 : 0;
  }
  // With nothing else in it, it only gives a macro its default.
  if (last == first + 2 && !lines[last].follows_code) return {};
  outline.guard = name;
  outline.guard_covers_all = last + 1 == directives.size() && !ends_in_code;
  return {first, last};
}

// Gives the kind of its line.
Kind note_pragma(const Directive& directive, bool conditional, Outline& outline) {
  const std::string_view word = directive.first_word();
  if (word == "once") {
    (conditional ? outline.conditional_pragma_once : outline.pragma_once) = true;
    return Kind::kOther;
  }
  if (word != "push_macro" && word != "pop_macro") return Kind::kInert;
  const size_t open = directive.rest.find('"');
  if (open == std::string_view::npos) return Kind::kOther;
  const std::string_view name = directive.rest.substr(open + 1);
  outline.macros.push_back({name.substr(0, name.find('"'))});
  return Kind::kMacro;
}

void note_directives(std::span<const Placement> lines, bool ends_in_code, Outline& outline) {
  std::vector<Directive> directives;
  directives.reserve(lines.size());
  for (const Placement& line : lines) {
    directives.emplace_back(std::string_view(outline.directives).substr(line.offset, line.size));
  }
  const Guard guard = find_guard(directives, lines, ends_in_code, outline);
  const auto note_tested = [&](const Directive& directive) {
    for_each_word(directive.rest, [&](std::string_view name) { outline.tested.push_back(name); });
  };
  const auto note_condition = [&](const Directive& directive, Outline::Line& line) {
    if (directive.keyword != "else") note_tested(directive);
    line.index = outline.condition_ends.size();
    outline.condition_ends.push_back(outline.tested.size());
  };
  int depth = 0;
  bool leading = true;
  outline.lines.resize(lines.size());
  for (size_t i = 0; i < directives.size(); ++i) {
    Outline::Line& line = outline.lines[i];
    line.text = std::string_view(outline.directives).substr(lines[i].offset, lines[i].size + 1);
    line.index = outline.macros.size();
    leading &= !lines[i].follows_code;
    if (!outline.guard.empty() && (i == guard.first || i == guard.last)) continue;
    const Directive& directive = directives[i];
    const std::string_view keyword = directive.keyword;
    if (keyword == "define" || keyword == "undef") {
      const std::string_view name = directive.first_word();
      if (name.empty()) continue;
      const size_t body = name.data() + name.size() - directive.rest.data();
      outline.macros.push_back({name, directive.rest.substr(body), keyword == "undef"});
      if (name != outline.guard) line.kind = Kind::kMacro;
    } else if (directive.includes()) {
      line.kind = Kind::kInclude;
      line.index = outline.includes.size();
      outline.includes.push_back(
          {directive.header(), depth > 0, lines[i].in_braces, leading, keyword == "include_next"});
      if (directive.header().empty()) note_tested(directive);
    } else if (keyword.starts_with("if") || keyword.starts_with("elif")) {
      leading = false;
      if (keyword.starts_with("if")) ++depth;
      line.kind = llvm::is_contained({"if", "ifdef", "ifndef"}, keyword) ? Kind::kIf : Kind::kElse;
      note_condition(directive, line);
    } else if (keyword == "else") {
      line.kind = Kind::kElse;
      note_condition(directive, line);
    } else if (keyword == "endif") {
      --depth;
      line.kind = Kind::kEndif;
    } else if (keyword == "pragma") {
      line.kind = note_pragma(directive, depth != 0, outline);
    } else if (keyword == "error" || keyword == "warning") {
      line.kind = Kind::kInert;
    }
  }
  uint32_t run = 0;
  for (const Outline::Line& line : llvm::reverse(outline.lines)) {
    run = line.kind == Kind::kInclude ? run + 1 : 0;
    if (run > 0) outline.includes[line.index].run = run;
  }
}

}  // namespace

Outline::Outline(std::string_view text) {
  std::vector<Placement> placements;
  int braces = 0;
  bool after_code = false;
  RawLexer lexer(text);
  while (const RawToken token = lexer.next()) {
    if (token.is_directive()) {
      placements.push_back({directives.size(), token.text.size(), braces > 0, after_code});
      directives += token.text;
      directives += '\n';
    } else if (token.is_word()) {
      if (token.text == "namespace") note_namespaces(lexer, namespaces);
      if (token.text == "class" || token.text == "struct") note_class(lexer, classes);
    } else if (token.is('{')) {
      ++braces;
    } else if (token.is('}')) {
      braces = std::max(0, braces - 1);
    }
    after_code = !token.is_directive();
  }
  note_directives(placements, after_code, *this);
}

}  // namespace assertcat::cpp
