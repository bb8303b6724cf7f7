#include "languages/cpp/clang/scopes.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace assertcat::cpp {
namespace {

namespace tok = clang::tok;

// A longer statement is a table of data, and reading it at each brace would take quadratic time.
constexpr size_t kLongestSignature = 2048;

bool is_one_of(tok::TokenKind kind, std::initializer_list<tok::TokenKind> kinds) {
  return llvm::is_contained(kinds, kind);
}

tok::TokenKind last_kind(std::span<const CodeToken> tokens) {
  return tokens.empty() ? tok::unknown : tokens.back().kind;
}

bool may_precede_lambda(std::span<const CodeToken> before) {
  const tok::TokenKind kind = last_kind(before);
  if (before.empty() || is_one_of(kind, {tok::kw_return, tok::kw_co_return, tok::kw_co_await,
                                         tok::kw_co_yield, tok::kw_else})) {
    return true;
  }
  return before.back().word.empty() && !is_one_of(kind, {tok::r_paren, tok::r_square});
}

bool may_follow_captures(tok::TokenKind kind) {
  return is_one_of(kind, {tok::l_paren, tok::less, tok::arrow, tok::kw_mutable, tok::kw_constexpr,
                          tok::kw_noexcept, tok::kw_static, tok::kw___attribute});
}

bool takes_unevaluated_operand(tok::TokenKind kind) {
  return is_one_of(kind, {tok::kw_decltype, tok::kw_noexcept, tok::kw_sizeof, tok::kw_alignof,
                          tok::kw___alignof, tok::kw__Alignof, tok::kw_typeid, tok::kw_typeof});
}

bool declares_template(std::span<const CodeToken> statement) {
  return statement.size() > 2 && statement[0].kind == tok::kw_template &&
         statement[1].kind == tok::less && statement[2].kind != tok::greater;
}

bool is_generic(std::span<const CodeToken> after_captures) {
  for (const CodeToken& token : after_captures) {
    if (token.kind == tok::kw_auto) return true;
    if (token.kind == tok::arrow) break;
  }
  return !after_captures.empty() && after_captures[0].kind == tok::less;
}

bool keeps_function(const CodeToken& token) {
  return llvm::is_contained({"used", "constructor", "destructor"},
                            llvm::StringRef(token.word).trim('_'));
}

bool opens_block(std::span<const CodeToken> statement) {
  return statement.empty() ||
         is_one_of(last_kind(statement), {tok::r_paren, tok::kw_else, tok::kw_do, tok::kw_try,
                                          tok::colon, tok::kw_consteval}) ||
         (statement.size() > 1 && last_kind(statement) == tok::r_square &&
          statement[statement.size() - 2].kind == tok::r_square);
}

}  // namespace

Enclosing Scopes::enclosing() const {
  const Frame& frame = frames_.back();
  Enclosing names = frame.names;
  names.in_if_constexpr |= frame.under_if_constexpr;
  names.in_template |= declares_template(frame.statement);
  if (names.unused == LeftOut::kNo) names.unused = frame.unused;
  return names;
}

void Scopes::add(const CodeToken& token) {
  Frame& frame = frames_.back();
  if (frame.ended) start_statement(token.kind);
  const tok::TokenKind previous = last_kind(frame.statement);
  if (previous == tok::kw_sizeof && !is_one_of(token.kind, {tok::l_paren, tok::ellipsis})) {
    mark_unused(LeftOut::kUnevaluatedOperand);
  }
  switch (token.kind) {
    case tok::l_brace:
      return open_brace();
    case tok::r_brace:
      return close_brace();
    case tok::l_paren:
    case tok::l_square:
      frame.brackets.push_back(frame.statement.size());
      if (takes_unevaluated_operand(previous)) mark_unused(LeftOut::kUnevaluatedOperand);
      break;
    case tok::equal:
      if (previous != tok::kw_operator) add_equals_sign();
      break;
    case tok::kw_static:
      frame.is_static = true;
      break;
    case tok::r_paren:
    case tok::r_square:
      close_bracket();
      break;
    case tok::semi:
      frame.ended = frame.brackets.empty();
      break;
    case tok::comma:
      frame.ended = frame.kind == Kind::kInitializer && frame.brackets.empty();
      break;
    case tok::colon:
      frame.initializes |= frame.brackets.empty();
      // Also "public slots:" and "signals:", which a missing header leaves unexpanded.
      frame.ended =
          frame.kind == Kind::kClass && frame.brackets.empty() &&
          (is_one_of(previous, {tok::kw_public, tok::kw_protected, tok::kw_private}) ||
           (previous == tok::identifier &&
            (frame.statement.back().word.ends_with("slots") ||
             frame.statement.back().word.ends_with("SLOTS") || frame.statement.size() == 1)));
      break;
    case tok::kw_constexpr:
    case tok::kw_consteval:
      frame.under_if_constexpr |= previous == tok::kw_if || previous == tok::exclaim;
      break;
    default:
      break;
  }
  frame.statement.push_back(token);
}

void Scopes::start_statement(tok::TokenKind first) {
  Frame& frame = frames_.back();
  frame.ended = frame.is_static = frame.initializes = false;
  frame.unused = LeftOut::kNo;
  drop_introducers(0);
  const bool after_do = last_kind(frame.statement) == tok::kw_do;
  frame.under_if_constexpr &=
      first == tok::kw_else || first == tok::kw_catch || (first == tok::kw_while && after_do);
  frame.statement.clear();
}

void Scopes::mark_unused(LeftOut why) {
  Frame& frame = frames_.back();
  if (frame.unused != LeftOut::kNo) return;
  frame.unused = why;
  frame.unused_depth = frame.brackets.size();
}

void Scopes::add_equals_sign() {
  Frame& frame = frames_.back();
  if (frame.brackets.empty()) {
    if (frame.kind == Kind::kClass && !frame.is_static) mark_unused(LeftOut::kMemberInitializer);
    frame.initializes = true;
    return;
  }
  const bool in_declarator =
      (frame.kind == Kind::kNamespace || frame.kind == Kind::kClass) && !frame.initializes;
  const bool after_captures =
      last_kind(std::span(frame.statement).first(frame.brackets.back())) == tok::r_square;
  if (in_declarator || after_captures) mark_unused(LeftOut::kDefaultArgument);
}

void Scopes::drop_introducers(size_t depth) {
  while (!introducers_.empty() && introducers_.back().frame == frames_.size() &&
         introducers_.back().depth >= depth) {
    introducers_.pop_back();
  }
}

void Scopes::close_bracket() {
  Frame& frame = frames_.back();
  if (frame.brackets.empty()) return;
  drop_introducers(frame.brackets.size());
  const size_t open = frame.brackets.back();
  frame.brackets.pop_back();
  if (frame.brackets.size() < frame.unused_depth) frame.unused = LeftOut::kNo;
  const std::span<const CodeToken> statement = frame.statement;
  frame.after_requires = last_kind(statement.first(open)) == tok::kw_requires;
  const bool is_attribute =
      open + 1 < statement.size() && statement[open + 1].kind == tok::l_square;
  if (statement[open].kind == tok::l_square && !is_attribute &&
      may_precede_lambda(statement.first(open))) {
    introducers_.push_back({frames_.size(), frame.brackets.size(), statement.size() + 1});
  }
}

std::optional<size_t> Scopes::take_lambda() {
  const Frame& frame = frames_.back();
  if (introducers_.empty()) return std::nullopt;
  const auto [owner, depth, end] = introducers_.back();
  if (owner != frames_.size() || depth != frame.brackets.size()) return std::nullopt;
  introducers_.pop_back();
  if (end < frame.statement.size() && !may_follow_captures(frame.statement[end].kind))
    return std::nullopt;
  return end;
}

void Scopes::apply_signature(const Frame& outer, Frame& inner) {
  if (outer.statement.size() > kLongestSignature) return;
  Signature signature = read_signature(outer.statement);
  const bool is_lambda = inner.kind == Kind::kLambda;
  Enclosing& names = inner.names;
  if (signature.kind == Signature::Kind::kClass && !is_lambda) {
    inner.kind = Kind::kClass;
    names.function = {};
    names.class_name = names_.emplace_back(std::move(signature.name));
    names.class_may_be_namespace = false;
  }
  if (outer.in_function && outer.kind != Kind::kClass) return;
  names.in_template |= signature.is_template;
  if (signature.kind == Signature::Kind::kNamespace) inner.kind = Kind::kNamespace;
  if (signature.kind == Signature::Kind::kFunction && !is_lambda && outer.brackets.empty()) {
    inner.kind = Kind::kFunction;
    if (outer.statement[0].kind == tok::kw_catch) {
      names = outer.last_function;
      return;
    }
  }
  if (inner.kind == Kind::kClass || signature.name.empty()) return;
  const std::string_view name = names_.emplace_back(std::move(signature.name));
  const std::string_view owner =
      signature.qualifier.empty() ? names.class_name : signature.qualifier;
  if (signature.is_bare && name != owner) {
    names.unknown_macro = name;
  } else if (signature.kind == Signature::Kind::kInitializer || inner.kind == Kind::kFunction ||
             name == owner) {
    names.function = name;
    names.class_name = signature.is_friend ? "" : owner;
    names.class_may_be_namespace = !signature.qualifier.empty() && !signature.is_bare;
  }
}

void Scopes::open_brace() {
  Frame& outer = frames_.back();
  Frame inner{.kind = Kind::kInitializer, .names = enclosing()};
  if (const std::optional<size_t> end = take_lambda()) {
    inner.kind = Kind::kLambda;
    inner.names.in_template |= is_generic(std::span(outer.statement).subspan(*end));
  } else if (outer.in_function && outer.kind != Kind::kClass && opens_block(outer.statement) &&
             (!outer.statement.empty() || outer.kind != Kind::kInitializer)) {
    inner.kind = Kind::kBlock;
  }
  if (inner.kind != Kind::kBlock && (outer.kind != Kind::kInitializer || outer.in_function)) {
    apply_signature(outer, inner);
  }
  const tok::TokenKind last = last_kind(outer.statement);
  if (inner.kind == Kind::kLambda || inner.kind == Kind::kFunction) {
    inner.names.unused = LeftOut::kNo;  // a body is compiled wherever it stands
  } else if (last == tok::kw_requires || (last == tok::r_paren && outer.after_requires)) {
    inner.names.unused = LeftOut::kUnevaluatedOperand;
  } else if (inner.kind == Kind::kInitializer && outer.kind == Kind::kClass && !outer.is_static &&
             !outer.initializes && outer.brackets.empty()) {
    inner.names.unused = LeftOut::kMemberInitializer;
  }
  inner.names.in_inner_function |=
      inner.kind == Kind::kLambda || (inner.kind == Kind::kFunction && outer.in_function);
  if (inner.kind == Kind::kFunction) {
    inner.names.in_static_function =
        outer.is_static && llvm::none_of(outer.statement, keeps_function);
    outer.last_function = inner.names;
  }
  inner.in_function =
      outer.in_function || inner.kind == Kind::kFunction || inner.kind == Kind::kLambda;
  frames_.push_back(std::move(inner));
}

void Scopes::close_brace() {
  drop_introducers(0);
  const Kind closed = innermost();
  if (frames_.size() > 1) frames_.pop_back();
  Frame& frame = frames_.back();
  if (closed == Kind::kLambda || closed == Kind::kInitializer || !frame.brackets.empty()) {
    frame.statement.push_back({tok::r_brace});
  } else {
    frame.ended = true;
  }
}

}  // namespace assertcat::cpp
