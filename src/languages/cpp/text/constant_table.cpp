#include "languages/cpp/text/constant_table.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {
namespace {

using ExpansionOf = llvm::function_ref<Expansion(std::string_view)>;

const char* end_of(const RawToken& token) { return token.text.data() + token.text.size(); }

bool is_one_of(const RawToken& token, std::string_view signs) {
  return token.kind == RawToken::Kind::kPunctuation && llvm::is_contained(signs, token.text[0]);
}

bool declares_more_than_a_variable(std::string_view word) {
  return llvm::is_contained({"template", "operator", "struct", "class", "union", "enum", "if",
                             "else", "public", "protected", "private"},
                            word);
}

// Reads `[] = "text";`, from `token` on. Gives its end, or null if it holds more than literals.
const char* end_of_initializer(RawLexer& lexer, RawToken token, ExpansionOf expansion_of) {
  int depth = 0;
  const char* literal_end = nullptr;
  for (; !token.is(';'); token = lexer.next()) {
    depth += is_one_of(token, "[({") ? 1 : is_one_of(token, "])}") ? -1 : 0;
    if (token.is_word()) {
      const Expansion expansion = expansion_of(token.text);
      const bool is_suffix = expansion == Expansion::kItself && token.text.data() == literal_end;
      if (!is_suffix && expansion != Expansion::kLiterals) return nullptr;
    }
    if (token.is_word() || token.kind == RawToken::Kind::kLiteral) {
      literal_end = end_of(token);
    } else if (depth < 0 || !is_one_of(token, depth > 0 ? "[](){},-" : "])}=-")) {
      return nullptr;
    }
  }
  return depth == 0 && literal_end != nullptr ? end_of(token) : nullptr;
}

struct PlainDefinition {
  std::string_view name;
  const char* end = nullptr;  // null if the statement is none
};

// Such as `inline constexpr char kName[] = "text";`, with nothing after it on its line.
PlainDefinition read_definition(RawLexer lexer, ExpansionOf expansion_of) {
  RawToken last;
  RawToken token = lexer.next();
  bool is_constexpr = false;
  for (; token.is_word() || is_one_of(token, ":*&"); last = std::exchange(token, lexer.next())) {
    if (!token.is_word()) continue;
    if (declares_more_than_a_variable(token.text)) return {};
    if (expansion_of(token.text) != Expansion::kItself) return {};
    is_constexpr |= token.text == "constexpr";
  }
  if (!is_constexpr || !last.is_word() || !is_one_of(token, "[({=")) return {};
  const char* const end = end_of_initializer(lexer, token, expansion_of);
  if (end == nullptr) return {};
  const RawToken next = lexer.next();
  if (next && !llvm::is_contained(std::string_view(end, next.text.begin()), '\n')) return {};
  return {last.text, end};
}

}  // namespace

ConstantTable::ConstantTable(std::string text, ExpansionOf expansion_of) : text_(std::move(text)) {
  Position counted;
  const auto position_of = [&](const char* at) {
    counted.line += std::count(text_.c_str() + counted.offset, at, '\n');
    counted.offset = at - text_.c_str();
    return counted;
  };
  int parentheses = 0;  // in which a macro may spell the text
  RawLexer lexer(text_);
  while (const RawToken token = lexer.next()) {
    parentheses += token.is('(') ? 1 : token.is(')') && parentheses > 0 ? -1 : 0;
    // Only after a ";" is it sure that nothing before belongs to the statement.
    if (!token.is(';') || parentheses > 0) continue;
    const auto [name, end] = read_definition(lexer, expansion_of);
    if (end == nullptr) continue;
    const Position begin = position_of(end_of(token));
    if (definitions_.empty() || definitions_.back().end.offset != begin.offset)
      run_ends_.emplace_back();
    by_name_[name].push_back(definitions_.size());
    definitions_.push_back({begin, position_of(end)});
    run_ends_.back() = definitions_.size();
  }
}

std::string ConstantTable::text_with(const ConstantNames& names) const {
  std::set<size_t> kept = {definitions_.size()};
  for (const std::string& name : names) {
    if (const auto found = by_name_.find(name); found != by_name_.end())
      kept.insert(found->second.begin(), found->second.end());
  }
  std::string text;
  size_t copied = 0;
  size_t first = 0;
  for (const size_t run_end : run_ends_) {
    while (first < run_end) {
      const size_t stop = std::min(*kept.lower_bound(first), run_end);
      if (stop == first) {
        ++first;
        continue;
      }
      const Position begin = definitions_[first].begin;
      const Position end = definitions_[stop - 1].end;
      text.append(text_, copied, begin.offset - copied).append(end.line - begin.line, '\n');
      copied = end.offset;
      first = stop;
    }
  }
  return text.append(text_, copied);
}

void ConstantTable::add_defined(const llvm::StringSet<>& words, ConstantNames& names) const {
  const auto add_shared = [&](const auto& fewer, const auto& more) {
    for (const llvm::StringRef word : fewer.keys()) {
      if (more.contains(word)) names.emplace(word);
    }
  };
  words.size() < by_name_.size() ? add_shared(words, by_name_) : add_shared(by_name_, words);
}

}  // namespace assertcat::cpp
