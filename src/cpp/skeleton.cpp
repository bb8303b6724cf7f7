#include "cpp/skeleton.h"

#include <llvm/ADT/STLExtras.h>

namespace assertcat::cpp {
namespace {

namespace tok = clang::tok;

// A longer initializer is data, on which Sema would spend seconds.
constexpr size_t kLongestInitializer = 64U << 10;

bool may_start_constant(tok::TokenKind kind) {
  return llvm::is_contained({tok::kw_constexpr, tok::kw_static, tok::kw_const, tok::kw_char,
                             tok::kw_using, tok::kw_typedef, tok::kw_namespace, tok::l_square},
                            kind);
}

}  // namespace

void Skeleton::add(const CodeToken& token, std::string_view spelling, Scopes& scopes) {
  const bool was_in_function = scopes.in_function();
  const Scopes::Kind before = scopes.innermost();
  scopes.add(token);
  const bool in_table =
      (token.kind == tok::r_brace ? before : scopes.innermost()) == Scopes::Kind::kInitializer;
  if (!was_in_function) {
    add_outside_function(token, spelling, in_table);
  } else if (!in_table && (token.kind == tok::l_brace || token.kind == tok::r_brace)) {
    text_.append(spelling).push_back('\n');
    in_statement_ = false;
  } else {
    add_to_statement(token, spelling);
  }
}

void Skeleton::add_outside_function(const CodeToken& token, std::string_view spelling,
                                    bool in_table) {
  if (in_table && token.kind == tok::r_brace && !table_starts_.empty()) {
    if (text_.size() - table_starts_.back() > kLongestInitializer) {
      text_.resize(table_starts_.back());
      text_ += "__too_long";
    }
    table_starts_.pop_back();
  }
  text_.append(spelling).push_back(' ');
  if (in_table && token.kind == tok::l_brace) table_starts_.push_back(text_.size());
}

void Skeleton::add_to_statement(const CodeToken& token, std::string_view spelling) {
  if (!std::exchange(in_statement_, true)) {
    statement_.clear();
    keeps_statement_ = may_start_constant(token.kind);
  }
  keeps_statement_ &= statement_.size() < kLongestInitializer;
  if (keeps_statement_) statement_.append(spelling).push_back(' ');
  if (token.kind != tok::semi) return;
  if (keeps_statement_) text_ += statement_;
  in_statement_ = false;
}

}  // namespace assertcat::cpp
