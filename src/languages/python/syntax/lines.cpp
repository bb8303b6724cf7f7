#include "languages/python/syntax/lines.h"

#include <bit>
#include <cstring>

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringSwitch.h>

#include "languages/python/bounds.h"
#include "languages/python/syntax/string_literal.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

// The first byte from `at` on that `matches`, or else the end. It is given single bytes, and
// vectors of 16.
size_t find_byte(const std::string& text, size_t at, const auto& matches) {
  using Block = char __attribute__((ext_vector_type(16)));
  using Flags = bool __attribute__((ext_vector_type(16)));
  for (; at + sizeof(Block) <= text.size(); at += sizeof(Block)) {
    Block block;
    std::memcpy(&block, &text[at], sizeof(Block));
    const auto stops = __builtin_bit_cast(uint16_t, __builtin_convertvector(matches(block), Flags));
    if (stops != 0) return at + std::countr_zero(stops);
  }
  while (at < text.size() && !matches(text[at])) ++at;
  return at;
}

template <char... kStops>
size_t find_stop(const std::string& text, size_t at) {
  return find_byte(text, at, [](auto bytes) { return (... | (bytes == kStops)); });
}

template <char... kMore>
size_t find_string_comment_or_bracket(const std::string& text, size_t at) {
  return find_stop<'\0', '"', '\'', '#', '(', ')', '[', ']', '{', '}', kMore...>(text, at);
}

[[gnu::flatten]] LineKind kind_of_keyword(std::string_view word) {
  using enum LineKind;
  return llvm::StringSwitch<LineKind>(word)
      .Cases("import", "from", kImport)
      .Case("assert", kAssert)
      .Case("return", kReturn)
      .Case("raise", kRaise)
      .Case("break", kBreak)
      .Case("continue", kContinue)
      .Case("def", kDef)
      .Case("class", kClass)
      .Case("if", kIf)
      .Case("elif", kElif)
      .Case("else", kElse)
      .Case("for", kFor)
      .Case("while", kWhile)
      .Case("try", kTry)
      .Case("except", kExcept)
      .Case("finally", kFinally)
      .Case("with", kWith)
      .Default(kSimple);
}

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\\' || c == '\n'; }

class LineSplitter {
 public:
  explicit LineSplitter(const std::string& text) : text_(text) {}

  Lines split() {
    result_.lines.reserve(text_.size() / 40);
    while (at_ < text_.size() && !result_.error) read_physical_line();
    if (!result_.error && awaits_block_) fail_for_missing_block();
    std::vector<Line>& lines = result_.lines;
    for (size_t index = lines.size(); index-- > 0;) {
      if (const int parent = lines[index].parent; parent != kNoLine) {
        lines[parent].after = std::max(lines[parent].after, lines[index].after);
      }
    }
    return std::move(result_);
  }

 private:
  // Python measures each indent twice, to see whether the width of a tab matters.
  struct Block {
    size_t wide_tabs = 0;
    size_t narrow_tabs = 0;
    int header = kNoLine;
  };

  void fail(size_t offset, std::string message) {
    if (!result_.error) result_.error = {offset, std::move(message)};
  }

  void fail_for_missing_block() {
    fail(result_.lines.back().begin, "this line is not followed by an indented block");
  }

  [[nodiscard]] bool at_line_end() const {
    return text_[at_] == '\n' || text_[at_] == '#' || text_[at_] == '\0';
  }

  void skip_to_newline() {
    if (text_[at_] != '\n') at_ = find_stop<'\n'>(text_, at_);
  }

  Block measure_indent() {
    Block indent;
    for (;; ++at_) {
      const size_t start = at_;
      at_ = find_byte(text_, at_, [](auto bytes) { return bytes != ' '; });
      indent.wide_tabs += at_ - start;
      indent.narrow_tabs += at_ - start;
      if (text_[at_] == '\t') {
        indent = {(indent.wide_tabs / 8 + 1) * 8, indent.narrow_tabs + 1};
      } else if (text_[at_] == '\f') {
        indent = {};
      } else if (text_[at_] == '\\' && text_[at_ + 1] == '\n' && indent.wide_tabs == 0) {
        ++at_;
      } else {
        return indent;
      }
    }
  }

  void read_physical_line() {
    const Block indent = measure_indent();
    at_ = skip_blanks(text_, at_);
    if (!at_line_end()) enter_block(indent);
    int parent = blocks_.back().header;
    while (!at_line_end() && !result_.error) {
      read_statement(parent);
      if (result_.error) return;
      awaits_block_ = result_.lines.back().is_header();
      if (awaits_block_) parent = static_cast<int>(result_.lines.size()) - 1;
      if (text_[at_] == ';') ++at_;
      at_ = skip_blanks(text_, at_);
    }
    skip_to_newline();
    ++at_;
  }

  void enter_block(Block indent) {
    if (indent.wide_tabs > blocks_.back().wide_tabs) {
      if (!awaits_block_) fail(at_, "this line is indented, but no block starts here");
      if (blocks_.size() >= kMaxIndentLevels) {
        fail(at_, fmt::format("blocks nest deeper than Python's limit of {}", kMaxIndentLevels));
      }
      indent.header = static_cast<int>(result_.lines.size()) - 1;
      if (indent.narrow_tabs > blocks_.back().narrow_tabs) blocks_.push_back(indent);
    } else {
      if (awaits_block_) fail_for_missing_block();
      while (indent.wide_tabs < blocks_.back().wide_tabs) blocks_.pop_back();
      if (indent.wide_tabs != blocks_.back().wide_tabs) {
        fail(at_, "this line's indent matches no block around it");
      }
    }
    if (indent.wide_tabs != blocks_.back().wide_tabs ||
        indent.narrow_tabs != blocks_.back().narrow_tabs) {
      fail(at_, "this line's indent mixes tabs and spaces unlike its block's");
    }
  }

  void read_statement(int parent) {
    std::string_view word = word_at(text_, at_);
    if (word == "async") {
      const size_t next = skip_blanks(text_, at_ + word.size());
      if (kind_of_keyword(word_at(text_, next)) >= LineKind::kDef)
        word = word_at(text_, at_ = next);
    }
    Line line{.begin = static_cast<uint32_t>(at_),
              .parent = parent,
              .after = static_cast<int>(result_.lines.size()) + 1,
              .kind = text_[at_] == '@' ? LineKind::kDecorator : kind_of_keyword(word)};
    if (word == "case" && parent != kNoLine && result_.lines[parent].kind == LineKind::kMatch) {
      line.kind = LineKind::kCase;
    }
    at_ += word.size();
    find_end(line);
    if (result_.error) return;

    std::string_view code = std::string_view(text_).substr(line.begin, at_ - line.begin);
    while (!code.empty() && is_blank(code.back())) code.remove_suffix(1);
    line.end = line.begin + code.size();
    if (word == "match" && code.ends_with(':')) line.kind = LineKind::kMatch;
    if (line.is_header() && !code.ends_with(':')) {
      fail(line.begin, "this line lacks its colon");
    } else {
      result_.lines.push_back(line);
    }
  }

  void find_end(const Line& line) {
    size_t open_lambdas = 0;
    while (!result_.error) {
      // "l" is for lambda, whose colon does not end a header.
      at_ = line.is_header() ? find_string_comment_or_bracket<'\\', '\n', ';', ':', 'l'>(text_, at_)
                             : find_string_comment_or_bracket<'\\', '\n', ';'>(text_, at_);
      const char c = text_[at_];
      if (at_line_end() || c == ';') return;
      if (c == 'l') {
        const std::string_view word = word_at(text_, at_);
        open_lambdas += word == "lambda" ? 1 : 0;
        at_ = word.data() + word.size() - text_.data();
      } else if (c == ':') {
        if (text_[++at_] != '=' && open_lambdas-- == 0) return;
      } else if (c == '\\') {
        if (text_[at_ + 1] != '\n') fail(at_, "a backslash outside a string must end its line");
        at_ += 2;
      } else {
        skip_string_or_brackets();
      }
    }
  }

  void skip_string_or_brackets() {
    llvm::SmallVector<size_t, 16> open;
    do {
      at_ = find_string_comment_or_bracket(text_, at_);
      const char c = text_[at_];
      if (c == '"' || c == '\'') {
        const StringLiteral literal = read_string(text_, at_);
        if (literal.end == 0) fail(literal.begin, "this string is never closed");
        at_ = literal.end;
      } else if (c == '#') {
        skip_to_newline();
      } else if (c == '\0') {
        fail(open.back(), fmt::format("this '{}' is never closed", text_[open.back()]));
      } else if (c == '(' || c == '[' || c == '{') {
        if (open.size() == kMaxBracketDepth) {
          fail(at_,
               fmt::format("brackets nest deeper than Python's limit of {}", kMaxBracketDepth));
        }
        open.push_back(at_++);
      } else if (open.empty() || text_[open.pop_back_val()] != (c == ')'   ? '('
                                                                : c == ']' ? '['
                                                                           : '{')) {
        fail(at_, fmt::format("this '{}' matches no open bracket", c));
      } else {
        ++at_;
      }
    } while (!open.empty() && !result_.error);
  }

  const std::string& text_;
  size_t at_ = 0;
  llvm::SmallVector<Block, 16> blocks_ = {Block{}};
  bool awaits_block_ = false;
  Lines result_;
};

}  // namespace

Lines split_lines(const std::string& text) { return LineSplitter(text).split(); }

}  // namespace assertcat::python
