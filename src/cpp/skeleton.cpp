#include "cpp/skeleton.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace assertcat::cpp {
namespace {

namespace tok = clang::tok;
using Kind = Scopes::Kind;

constexpr size_t kLongestStatement = 64U << 10;

bool may_start_constant(tok::TokenKind kind) {
  return llvm::is_contained({tok::kw_constexpr, tok::kw_static, tok::kw_const, tok::kw_char,
                             tok::kw_using, tok::kw_typedef, tok::kw_namespace, tok::l_square},
                            kind);
}

}  // namespace

void Skeleton::Statement::add(const CodeToken& token, std::string_view spelling) {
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
      text_ += declaration_.too_long ? spelling : declaration_.text;
      declaration_.clear();
    } else if (token.kind == tok::semi) {
      end_declaration();
    }
  }
}

void Skeleton::add_question(std::string_view question) {
  blocks_ += question;
  asks_ = true;
}

void Skeleton::end_declaration() {
  const bool declares_function =
      !declaration_.is_constexpr() && read_head(declaration_.tokens).kind == Head::Kind::kFunction;
  text_ += declaration_.too_long || declares_function ? ";" : declaration_.text;
  declaration_.clear();
}

void Skeleton::add_to_body(const CodeToken& token, std::string_view spelling, bool is_block_brace) {
  whole_body_.add(token, spelling);
  if (is_block_brace) {
    blocks_ += spelling;
    return statement_.clear();
  }
  statement_.add(token, spelling);
  if (token.kind != tok::semi) return;
  if (!statement_.too_long && may_start_constant(statement_.tokens[0].kind)) {
    blocks_ += statement_.text;
  }
  statement_.clear();
}

void Skeleton::end_body(Kind kind) {
  if (declaration_.tokens.empty() || declaration_.tokens[0].kind != tok::kw_catch) {
    const Head head = read_head(declaration_.tokens);
    last_signature_ =
        fmt::format("{} void {}", declaration_.slice(head.templates_start, head.templates_end),
                    declaration_.slice(head.qualifier_start, head.name_start));
  }
  if (asks_) text_ += fmt::format("{}__asks{}() {{{}}}\n", last_signature_, ++functions_, blocks_);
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
