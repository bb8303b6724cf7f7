#include "languages/cpp/clang/skeleton.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "languages/cpp/index/macro_index.h"

namespace assertcat::cpp {
namespace {

namespace tok = clang::tok;
using Kind = Scopes::Kind;

constexpr size_t kLongestStatement = 64U << 10;

bool may_start_constant(tok::TokenKind kind) {
  return llvm::is_contained(
      {tok::kw_constexpr, tok::kw_static, tok::kw_const, tok::kw_char, tok::kw_using,
       tok::kw_typedef, tok::kw_namespace, tok::kw_enum, tok::l_square},
      kind);
}

bool is_at(std::span<const CodeToken> tokens, size_t index,
           std::initializer_list<tok::TokenKind> kinds) {
  return index < tokens.size() && llvm::is_contained(kinds, tokens[index].kind);
}

// The index after "NAME" or "NAME(...)", or `index` if no macro seems to be there.
size_t after_macro(std::span<const CodeToken> tokens, size_t index) {
  if (!is_at(tokens, index, {tok::identifier}) || !looks_like_macro(tokens[index].word)) {
    return index;
  }
  if (!is_at(tokens, ++index, {tok::l_paren})) return index;
  int depth = 0;
  do {
    depth += is_at(tokens, index, {tok::l_paren})   ? 1
             : is_at(tokens, index, {tok::r_paren}) ? -1
                                                    : 0;
  } while (++index < tokens.size() && depth > 0);
  return index;
}

// The index of the type in "TYPE name" or "TYPE& name".
size_t type_before(std::span<const CodeToken> tokens, size_t name) {
  return name - (is_at(tokens, name - 1, {tok::star, tok::amp, tok::ampamp}) ? 2 : 1);
}

bool seems_declared(std::span<const CodeToken> tokens, size_t name) {
  const size_t type = type_before(tokens, name);
  // "decltype(auto) name", and the captures in "[&name = other]" and "auto a = 1, name = 2".
  if (is_at(tokens, name + 1, {tok::equal}) && (is_at(tokens, type, {tok::l_square, tok::comma}) ||
                                                is_at(tokens, type - 1, {tok::kw_auto}))) {
    return true;
  }
  if (is_at(tokens, name + 1, {tok::l_paren, tok::l_brace, tok::l_square})) {
    return is_at(tokens, type, {tok::kw_auto, tok::kw_char, tok::kw_const});
  }
  return is_at(tokens, name + 1, {tok::equal, tok::comma, tok::r_paren, tok::semi, tok::colon}) &&
         is_at(tokens, type, {tok::identifier, tok::kw_auto, tok::kw_char, tok::kw_const});
}

// Stand-ins for the variables that a dropped statement or signature seems to declare, which hide
// constants of the same name.
std::string variables_of(std::span<const CodeToken> tokens) {
  std::string text;
  bool in_binding = false;  // as in "auto& [a, b]"
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (is_at(tokens, i, {tok::l_square, tok::r_square})) {
      in_binding = is_at(tokens, type_before(tokens, i), {tok::kw_auto, tok::kw_const});
    } else if (tokens[i].kind == tok::identifier && (in_binding || seems_declared(tokens, i))) {
      text += fmt::format("int {};", tokens[i].word);
    }
  }
  return text;
}

}  // namespace

void Skeleton::Statement::add(const CodeToken& token, std::string_view spelling) {
  parentheses += token.kind == tok::l_paren ? 1 : token.kind == tok::r_paren ? -1 : 0;
  too_long |= text.size() > kLongestStatement;
  if (too_long) return;
  tokens.push_back(token);
  offsets.push_back(text.size());
  text.append(spelling).push_back(' ');
}

void Skeleton::Statement::clear() {
  text.clear();
  tokens.clear();
  offsets.clear();
  parentheses = 0;
  too_long = false;
}

bool Skeleton::Statement::is_constexpr() const {
  return llvm::any_of(tokens, [](const CodeToken& token) {
    return token.kind == tok::kw_constexpr || token.kind == tok::kw_consteval;
  });
}

std::string_view Skeleton::Statement::slice(size_t first, size_t end) const {
  if (first >= end || end >= offsets.size()) return {};
  return std::string_view(text).substr(offsets[first], offsets[end] - offsets[first]);
}

// A missing header leaves "Q_OBJECT public:" or "class EXPORT Name", and Sema would lose the
// declaration.
std::string Skeleton::Statement::without_unknown_macros() const {
  std::string result;
  size_t copied = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool after_class_key = is_at(tokens, i - 1, {tok::kw_class, tok::kw_struct});
    if (i > 0 && !after_class_key) continue;
    size_t end = i;
    for (size_t next = after_macro(tokens, i), at = i; next != at;
         at = std::exchange(next, after_macro(tokens, next))) {
      const bool declaration_follows =
          after_class_key
              ? is_at(tokens, next, {tok::identifier}) && tokens[next].word != "final" &&
                    tokens.back().kind == tok::l_brace
              : is_at(tokens, next,
                      {tok::kw_namespace, tok::kw_class, tok::kw_struct, tok::kw_enum,
                       tok::kw_template, tok::kw_using, tok::kw_inline, tok::kw_static,
                       tok::kw_constexpr, tok::kw_public, tok::kw_protected, tok::kw_private});
      if (declaration_follows) end = next;
    }
    if (end == i) continue;
    result.append(text, copied, offsets[i] - copied);
    copied = offsets[end];
    i = end;
  }
  return result.append(text, copied);
}

void Skeleton::add(const CodeToken& token, std::string_view spelling, Scopes& scopes) {
  const bool was_in_function = scopes.in_function();
  const Kind before = scopes.innermost();
  scopes.add(token);
  const bool is_brace = token.kind == tok::l_brace || token.kind == tok::r_brace;
  const Kind kind = token.kind == tok::r_brace ? before : scopes.innermost();
  if (was_in_function && scopes.in_function()) {
    add_to_body(token, spelling, is_brace && kind != Kind::kInitializer);
  } else if (was_in_function) {
    end_body(kind);
  } else if (!scopes.in_function()) {
    declaration_.add(token, spelling);
    if (kind == Kind::kInitializer) return;
    if (is_brace) {
      text_ +=
          declaration_.too_long ? std::string(spelling) : declaration_.without_unknown_macros();
      declaration_.clear();
    } else if (token.kind == tok::semi) {
      end_declaration();
    }
  }
}

void Skeleton::add_question(std::string_view question) {
  blocks_ += fmt::format("{{{}{}}}", variables_in_sight(), question);
  asks_ = true;
}

// Of the statement so far. An `else` also sees those of its `if`.
std::string Skeleton::variables_in_sight() const {
  const bool continues = is_at(statement_.tokens, 0, {tok::kw_else});
  return (continues ? last_variables_.back() : "") + variables_of(statement_.tokens);
}

void Skeleton::end_declaration() {
  const bool declares_function =
      !declaration_.is_constexpr() &&
      read_signature(declaration_.tokens).kind == Signature::Kind::kFunction;
  text_ += declaration_.too_long || declares_function ? ";" : declaration_.without_unknown_macros();
  declaration_.clear();
}

void Skeleton::add_to_body(const CodeToken& token, std::string_view spelling, bool is_block_brace) {
  whole_body_.add(token, spelling);
  if (is_block_brace) {
    blocks_ += spelling;
    if (token.kind == tok::l_brace) {
      last_variables_.back() = variables_in_sight();
      // Its own block, so that a constant in the body may have the name of a parameter.
      blocks_ += last_variables_.back() + '{';
      last_variables_.emplace_back();
    } else {
      blocks_ += '}';
      if (last_variables_.size() > 1) last_variables_.pop_back();
    }
    return statement_.clear();
  }
  statement_.add(token, spelling);
  if (token.kind == tok::colon && is_at(statement_.tokens, 0, {tok::kw_case, tok::kw_default})) {
    return statement_.clear();
  }
  if (token.kind != tok::semi || statement_.parentheses > 0) return;
  last_variables_.back() =
      is_at(statement_.tokens, 0, {tok::kw_if, tok::kw_else}) ? variables_in_sight() : "";
  if (!statement_.too_long && may_start_constant(statement_.tokens[0].kind)) {
    blocks_ += statement_.text;
  } else {
    // What is declared in parentheses does not outlive the statement.
    const std::span<const CodeToken> tokens = statement_.tokens;
    size_t end = 0;
    while (end < tokens.size() &&
           (tokens[end].kind != tok::l_paren || is_at(tokens, end - 1, {tok::kw_decltype})))
      ++end;
    blocks_ += variables_of(tokens.first(std::min(end + 1, tokens.size())));
  }
  statement_.clear();
}

void Skeleton::end_body(Kind kind) {
  if (declaration_.tokens.empty() || declaration_.tokens[0].kind != tok::kw_catch) {
    const Signature signature = read_signature(declaration_.tokens);
    last_signature_ = fmt::format(
        "{} void {}", declaration_.slice(signature.templates_start, signature.templates_end),
        declaration_.slice(signature.qualifier_start, signature.name_start));
  }
  if (asks_) {
    text_ += fmt::format("{}__asks{}() {{{}{{{}}}}}\n", last_signature_, ++functions_,
                         variables_of(declaration_.tokens), blocks_);
  }
  const bool may_be_evaluated = !asks_ && !whole_body_.too_long && declaration_.is_constexpr();
  declaration_.add({tok::l_brace}, may_be_evaluated ? fmt::format("{{{}{}{}", kBodyStart,
                                                                  whole_body_.text, kBodyEnd)
                                                    : "{ __builtin_trap();");
  declaration_.add({tok::r_brace}, "}");
  if (kind == Kind::kFunction) {
    if (may_be_evaluated && !declaration_.too_long) text_ += declaration_.text;
    declaration_.clear();
  }
  whole_body_.clear();
  statement_.clear();
  blocks_.clear();
  asks_ = false;
}

}  // namespace assertcat::cpp
