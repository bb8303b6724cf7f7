#include "languages/cpp/clang/signature.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

#include "languages/cpp/index/macro_index.h"

namespace assertcat::cpp {
namespace {

namespace tok = clang::tok;
using Kinds = std::initializer_list<tok::TokenKind>;

class SignatureReader {
 public:
  explicit SignatureReader(std::span<const CodeToken> tokens) : tokens_(tokens) {}

  Signature read() {
    while (at_ < tokens_.size() && !done_) step();
    if (signature_.kind == Signature::Kind::kNamespace) return signature_;
    if (initializes_ || opens_requirements()) {
      signature_.kind = Signature::Kind::kInitializer;
      signature_.name.clear();
    } else if (has_member_initializers_ &&
               last_is({tok::identifier, tok::greater, tok::greatergreater})) {
      signature_.kind = Signature::Kind::kInitializer;
    } else if (signature_.kind == Signature::Kind::kInitializer && last_is({tok::r_paren})) {
      signature_.kind = Signature::Kind::kFunction;
    } else if (tokens_.size() >= 2 && last_is({tok::string_literal})) {
      signature_.kind = Signature::Kind::kNamespace;  // extern "C"
    }
    return signature_;
  }

 private:
  [[nodiscard]] bool is(size_t index, Kinds kinds) const {
    return index < tokens_.size() && llvm::is_contained(kinds, tokens_[index].kind);
  }
  [[nodiscard]] bool last_is(Kinds kinds) const { return is(tokens_.size() - 1, kinds); }

  // `index` is at "(", "[" or "<". Gives the index after its partner.
  [[nodiscard]] size_t after_group(size_t index) const {
    int brackets = 0;
    int angles = 0;
    do {
      if (is(index, {tok::l_paren, tok::l_square})) ++brackets;
      if (is(index, {tok::r_paren, tok::r_square})) --brackets;
      if (brackets == 0) {
        if (is(index, {tok::less}) && (angles == 0 || !is_comparison(index))) ++angles;
        angles -= is(index, {tok::greater}) ? 1 : is(index, {tok::greatergreater}) ? 2 : 0;
      }
    } while (++index < tokens_.size() && (brackets > 0 || angles > 0));
    return index;
  }

  // In "enable_if_t<N < 4>", N is a template parameter; in "vector<bitset<4>>", bitset is not.
  [[nodiscard]] bool is_comparison(size_t less) const {
    if (is(less - 1, {tok::r_paren, tok::numeric_constant})) return true;
    return tokens_[less - 1].word.size() == 1 &&
           is(less + 1, {tok::numeric_constant, tok::kw_sizeof});
  }

  [[nodiscard]] bool opens_requirements() const {
    if (last_is({tok::kw_requires})) return true;
    for (size_t i = 1; i < tokens_.size(); ++i) {
      if (is(i, {tok::kw_requires}) && is(i - 1, {tok::kw_requires, tok::ampamp, tok::pipepipe}) &&
          is(i + 1, {tok::l_paren}) && after_group(i + 1) == tokens_.size() &&
          !is(i - 2, {tok::kw_const})) {
        return true;
      }
    }
    return false;
  }

  void step() {
    switch (tokens_[at_].kind) {
      case tok::kw_template:
        if (!is(++at_, {tok::less})) return;
        signature_.is_template |= !is(at_ + 1, {tok::greater});
        if (signature_.templates_end == 0) signature_.templates_start = at_ - 1;
        signature_.templates_end = at_ = after_group(at_);
        return;
      case tok::kw_namespace:
        signature_ = {.kind = Signature::Kind::kNamespace};
        done_ = true;
        return;
      case tok::kw_class:
      case tok::kw_struct:
      case tok::kw_union:
        if (!is(at_ - 1, {tok::kw_enum})) start_class();
        break;
      case tok::kw_friend:
        signature_.is_friend = true;
        break;
      case tok::equal:
        initializes_ = done_ = true;
        return;
      case tok::colon:
        has_member_initializers_ = signature_.kind == Signature::Kind::kFunction;
        done_ = true;
        return;
      case tok::arrow:
      case tok::kw_requires:
        done_ = signature_.kind == Signature::Kind::kFunction;
        break;
      case tok::l_paren:
        return read_parentheses();
      case tok::l_square:
        at_ = after_group(at_);
        return;
      case tok::identifier:
      case tok::tilde:
      case tok::kw_operator:
        return read_name();
      default:
        has_type_ |= !tokens_[at_].word.empty() &&
                     !is(at_, {tok::kw_explicit, tok::kw_inline, tok::kw_constexpr});
    }
    ++at_;
  }

  // The name may be inside, as in "int (max)(int)" and "void (*handler(int))(int)".
  void read_parentheses() {
    const size_t end = after_group(at_);
    const bool is_declarator = signature_.kind == Signature::Kind::kInitializer && has_type_ &&
                               !is(at_ - 1, {tok::kw_decltype}) &&
                               is(end, {tok::l_paren, tok::l_square});
    if (is_declarator && is(at_ + 1, {tok::star, tok::amp})) {
      ++at_;
    } else if (is_declarator && end == at_ + 3 && is(at_ + 1, {tok::identifier}) &&
               is(end, {tok::l_paren})) {
      const std::string_view name = tokens_[at_ + 1].word;
      at_ = end;
      read_parameters(std::string(name), {});
    } else {
      at_ = end;
    }
  }

  void start_class() {
    signature_.kind = Signature::Kind::kClass;
    signature_.name.clear();
    signature_.qualifier = {};
  }

  // Reads "A<T>::B::name<U>" and any parameters after it.
  void read_name() {
    std::string_view qualifier;
    std::string name;
    const size_t start = at_;
    size_t last = at_;
    while (true) {
      last = at_;
      if (is(at_, {tok::kw_operator})) {
        name = read_operator();
        has_type_ = true;
        break;
      }
      const bool destructor = is(at_, {tok::tilde});
      if (destructor) ++at_;
      if (!is(at_, {tok::identifier})) return;
      const std::string_view word = tokens_[at_++].word;
      name = std::string(destructor ? "~" : "").append(word);
      has_type_ |= destructor;
      if (is(at_, {tok::less})) at_ = after_group(at_);
      if (!is(at_, {tok::coloncolon})) break;
      qualifier = word;
      ++at_;
    }
    if (is(at_, {tok::l_paren}) && !is(at_ + 1, {tok::star, tok::amp})) {
      if (!read_parameters(std::move(name), qualifier)) return;
      signature_.qualifier_start = start;
      signature_.name_start = last;
    } else if (signature_.kind != Signature::Kind::kClass) {
      has_type_ = true;
    } else if (name != "final") {
      signature_.name = std::move(name);
    }
  }

  // False if they are not the function's.
  bool read_parameters(std::string name, std::string_view qualifier) {
    const size_t open = std::exchange(at_, after_group(at_));
    const bool macro = looks_like_macro(name) && qualifier.empty();
    if (signature_.kind == Signature::Kind::kClass && signature_.name.empty())
      return false;  // class EXPORT(x) A
    if (signature_.kind == Signature::Kind::kFunction && (macro || !may_be_macro_)) return false;
    // As in "EXPORT(int) open(...)".
    has_type_ |= signature_.kind == Signature::Kind::kFunction && qualifier.empty() &&
                 !is(at_, {tok::colon});
    may_be_macro_ = macro || (!has_type_ && qualifier.empty());
    signature_.is_bare = !has_type_ && signature_.kind != Signature::Kind::kClass;
    signature_.kind = Signature::Kind::kFunction;
    signature_.name = is(at_, {tok::l_paren}) ? "" : std::move(name);
    signature_.qualifier = qualifier;
    signature_.is_template |=
        std::ranges::count(tokens_.subspan(open, at_ - open), tok::kw_auto, &CodeToken::kind) > 0;
    has_type_ = false;
    return true;
  }

  std::string read_operator() {
    std::string name = "operator";
    ++at_;
    if (is(at_, {tok::l_paren}) && is(at_ + 1, {tok::r_paren})) {
      at_ += 2;
      return name + "()";
    }
    const bool converts =
        at_ < tokens_.size() && tok::getPunctuatorSpelling(tokens_[at_].kind) == nullptr;
    for (; at_ < tokens_.size() && !is(at_, {tok::l_paren}); ++at_) {
      const CodeToken& token = tokens_[at_];
      if (const char* sign = tok::getPunctuatorSpelling(token.kind)) {
        if (converts && is(at_, {tok::star, tok::amp, tok::ampamp}) && name.back() != '*')
          name += ' ';
        name += sign;
      } else {
        if (!tokens_[at_ - 1].word.empty()) name += ' ';
        name += token.word;
      }
    }
    // The suffix of a literal operator is part of a token that we do not keep.
    return name.ends_with(' ') ? "" : name;
  }

  std::span<const CodeToken> tokens_;
  size_t at_ = 0;
  Signature signature_;
  bool done_ = false;
  bool has_type_ = false;
  bool may_be_macro_ = false;  // so a later name with parameters is likelier to be the function's
  bool initializes_ = false;
  bool has_member_initializers_ = false;
};

}  // namespace

Signature read_signature(std::span<const CodeToken> tokens) {
  return SignatureReader(tokens).read();
}

}  // namespace assertcat::cpp
