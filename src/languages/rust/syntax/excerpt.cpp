#include "languages/rust/syntax/excerpt.h"

#include <algorithm>
#include <bit>

#include "languages/rust/syntax/bytes.h"
#include "languages/rust/syntax/lexer.h"
#include "support/text.h"

namespace assertcat::rust {
namespace {

struct Range {
  size_t begin = 0;
  size_t end = 0;
};

// Whatever it does not know for an item stays, as a file may also be one expression.
class Cutter {
 public:
  Cutter(StringRef text, std::span<const size_t> places) : lexer_(text), places_(places) {
    token_ = lexer_.next();
  }

  std::optional<std::vector<Range>> find_cuts() && {
    cut_items();
    if (lexer_.error()) return std::nullopt;
    return std::move(cuts_);
  }

 private:
  [[nodiscard]] bool is_at_end() const { return token_.type == Token::Type::kEnd; }

  void advance() {
    end_ = lexer_.offset();
    token_ = lexer_.next();
  }

  void skip_tree() {
    if (token_.is_group()) lexer_.skip_group();
    if (!is_at_end()) advance();
  }

  bool take(StringRef spelling) {
    if (!token_.is(spelling)) return false;
    advance();
    return true;
  }

  // True if any stays.
  bool cut_items() {
    bool keeps_any = false;
    while (!is_at_end()) {
      const size_t begin = end_;
      const size_t known = cuts_.size();
      if (take_item() || holds_place({begin, end_})) {
        keeps_any = true;
        continue;
      }
      cuts_.resize(known);
      if (cuts_.empty() || cuts_.back().end != begin) cuts_.push_back({begin});
      cuts_.back().end = end_;
    }
    return keeps_any;
  }

  // With its attributes. True if it may declare a name.
  bool take_item() {
    while (take("#")) {
      const bool is_inner = take("!");
      skip_tree();
      if (is_inner) return true;
    }
    if (take("pub") && token_.is_group('(')) skip_tree();
    while (token_.is_any({"async", "const", "default", "extern", "unsafe"}) ||
           token_.type == Token::Type::kLiteral) {
      advance();
    }
    const Token keyword = token_;
    if (keyword.is_word()) advance();
    const bool is_named = keyword.is_word() && token_.is_word();
    const bool has_items = keyword.is("impl") || (is_named && keyword.is_any({"mod", "trait"}));
    const bool is_function = is_named && keyword.is("fn") && !token_.is("main");
    const bool is_type = is_named && keyword.is_any({"struct", "enum", "type"});
    bool stays = keyword.is("mod") || (!has_items && !is_function && !is_type);
    while (!is_at_end() && !take(";")) {
      stays |= is_type && token_.is("const");
      const bool is_block = token_.is_group('{');
      if (is_block && has_items) {
        advance();
        stays |= cut_items();
        advance();
      } else {
        skip_tree();
      }
      if (is_block && !token_.is_any({">", ">>", ","})) break;  // as in `Array<{ N }>`
    }
    return stays;
  }

  [[nodiscard]] bool holds_place(Range range) const {
    const auto place = std::ranges::lower_bound(places_, range.begin);
    return place != places_.end() && *place < range.end;
  }

  Lexer lexer_;
  std::span<const size_t> places_;
  Token token_;     // the next one
  size_t end_ = 0;  // of the one before it
  std::vector<Range> cuts_;
};

int count_line_ends(StringRef text) {
  int count = 0;
  for (size_t block = 0; block < text.size(); block += kBlockSize) {
    count += std::popcount(bits_where(text, block, [](Bytes bytes) { return bytes == '\n'; }));
  }
  return count;
}

}  // namespace

int Excerpt::lines_cut_before(size_t offset) const {
  const auto after = std::ranges::upper_bound(gaps, offset, {}, &Gap::end);
  return after == gaps.begin() ? 0 : std::prev(after)->lines_cut;
}

std::optional<Excerpt> excerpt_of(StringRef text, std::span<size_t> places) {
  const std::optional<std::vector<Range>> cuts = Cutter(text, places).find_cuts();
  if (!cuts) return std::nullopt;
  constexpr size_t kUsualBytesForGap = 8;
  size_t size = text.size();
  for (const Range& cut : *cuts) size = size + kUsualBytesForGap - (cut.end - cut.begin);
  Excerpt excerpt;
  excerpt.text.reserve(size);
  auto place = places.begin();
  const auto keep = [&](size_t begin, size_t end) {
    for (; place != places.end() && *place < end; ++place) *place += excerpt.text.size() - begin;
    excerpt.text += text.slice(begin, end);
  };
  size_t kept_from = 0;
  int lines_cut = 0;
  for (const Range& cut : *cuts) {
    keep(kept_from, cut.begin);
    kept_from = cut.end;
    StringRef gap = text.slice(cut.begin, cut.end);
    if (const int line_ends = count_line_ends(gap); line_ends > 0) {
      excerpt.text += '\n';
      lines_cut += line_ends - 1;
      gap = gap.substr(gap.rfind('\n') + 1);
    }
    excerpt.text.append(count_code_points(gap), ' ');
    excerpt.gaps.push_back({excerpt.text.size(), lines_cut});
  }
  keep(kept_from, text.size());
  return excerpt;
}

}  // namespace assertcat::rust
