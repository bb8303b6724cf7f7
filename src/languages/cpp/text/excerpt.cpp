#include "languages/cpp/text/excerpt.h"

#include <algorithm>

#include "languages/cpp/text/raw_lexer.h"
#include "support/text.h"

namespace assertcat::cpp {
namespace {

using Role = WatchedWords::Role;

// Nothing in parentheses is cut, since it may be an argument that a macro turns into a message.
class Cutter {
 public:
  explicit Cutter(std::string_view text) : last_end_(text.data()) {}

  void add(const RawToken& token, Role role) {
    if (ending_ != nullptr) settle(token);
    if (current().start == nullptr) cut_comments({last_end_, &token.text.front()});
    last_end_ = token.text.data() + token.text.size();
    if (token.is_directive()) {
      current().keep = current().start != nullptr;
      current().holds_kept = true;
      return;
    }
    if (token.is('}') && parentheses_ == 0) return close_brace(token);
    if (current().start == nullptr) current().start = token.text.data();
    if (role != Role::kNone) current().keep = true;
    if (token.is_word() && (token.text == "requires" || token.text == "enum"))
      current().goes_on = true;
    if (token.kind != RawToken::Kind::kPunctuation) return;
    if (token.is('(')) {
      ++parentheses_;
    } else if (token.is(')')) {
      if (parentheses_ == 0) current().keep = true;
      parentheses_ = std::max(0, parentheses_ - 1);
    } else if (parentheses_ == 0 && token.is('{')) {
      open_.emplace_back();
    } else if (parentheses_ == 0 && token.is(';')) {
      ending_ = token.text.data();
    }
  }

  std::vector<std::string_view> finish() {
    if (ending_ != nullptr) end_statement(ending_ + 1);
    return std::move(cuts_);
  }

 private:
  // One pair of braces, and the statement that is being read in it.
  struct Block {
    const char* start = nullptr;
    bool keep = false;
    bool goes_on = false;  // the braces of a requires clause or an enum end nothing
    bool holds_kept = false;
  };

  Block& current() { return open_.back(); }

  void cut_comments(std::string_view between_statements) {
    if (between_statements.find('/') != std::string_view::npos) cuts_.push_back(between_statements);
  }

  // Only the token after a ";" or "}" tells whether the statement ended there.
  void settle(const RawToken& next) {
    const bool continues = next.text == "else" || next.text == "catch" || next.text == "while";
    const bool complete =
        *ending_ == ';' || next.is_directive() || (next.is_word() && !current().goes_on);
    if (next.is_directive()) current().keep = true;
    if (complete && !continues && !(next.is_directive() && *ending_ == '}')) {
      end_statement(ending_ + 1);
    }
    ending_ = nullptr;
  }

  void end_statement(const char* end) {
    Block& block = current();
    if (block.start != nullptr && !block.keep) {
      while (!cuts_.empty() && cuts_.back().data() >= block.start) cuts_.pop_back();
      cuts_.emplace_back(block.start, end);
    }
    block = {.holds_kept = block.holds_kept || block.keep};
  }

  void close_brace(const RawToken& brace) {
    const char* const position = &brace.text.front();
    end_statement(position);
    const bool keep = current().holds_kept || open_.size() == 1;
    if (open_.size() > 1) open_.pop_back();
    if (keep) current().keep = true;
    if (current().start == nullptr) current().start = brace.text.data();
    ending_ = brace.text.data();
  }

  std::vector<Block> open_ = std::vector<Block>(1);
  std::vector<std::string_view> cuts_;
  const char* last_end_;  // of the token before
  const char* ending_ = nullptr;
  int parentheses_ = 0;
};

std::string without(std::string_view text, const std::vector<std::string_view>& cuts) {
  std::string result;
  const char* at = text.data();
  for (const std::string_view cut : cuts) {
    result.append(at, cut.data() - at);
    result.append(std::ranges::count(cut, '\n'), '\n');
    at = cut.data() + cut.size();
    if (at == text.data() + text.size() || *at != '\n') {
      result.append(count_code_points(cut.substr(cut.rfind('\n') + 1)), ' ');
    }
  }
  return result.append(at, text.data() + text.size());
}

// As in a macro's name, where digits and "_" count too.
constexpr auto kIsCapital = [] {
  std::array<unsigned char, 256> table{};
  for (int c = 0; c < 256; ++c)
    table[c] = kByteClasses[c] <= ByteClass::kDigit && (c < 'a' || c > 'z') ? 1 : 0;
  return table;
}();

size_t find_two_capitals(std::string_view text, size_t from) {
  const auto is_capital = [&](size_t at) {
    return kIsCapital[static_cast<unsigned char>(text[at])];
  };
  for (size_t at = from + 1; at < text.size(); at += 2) {
    const int after = at + 1 < text.size() ? is_capital(at + 1) : 0;
    if ((is_capital(at) & (is_capital(at - 1) | after)) != 0) return at;
  }
  return std::string_view::npos;
}

bool is_return_type(const RawToken& token) {
  return token.text == "void" || token.text == "bool" || token.text == "int" ||
         token.text == "auto";
}

}  // namespace

bool WatchedWords::add(std::string_view word, Role role) {
  Role& known = roles_[word];
  if (known >= role) return false;
  known = role;
  if (!word.empty()) lengths_[first_of(word)] |= length_bit(word);
  if (role == Role::kMayAssert && find_two_capitals(word, 0) == std::string_view::npos)
    in_lower_case_.emplace_back(word);
  return true;
}

bool WatchedWords::may_assert_in(std::string_view text) const {
  constexpr size_t kMostSearches = 16;
  if (in_lower_case_.size() > kMostSearches) return true;
  for (size_t end = find_two_capitals(text, 0); end != std::string_view::npos;
       end = find_two_capitals(text, end)) {
    size_t start = end;
    while (start > 0 && is_word_character(text[start - 1])) --start;
    while (end < text.size() && is_word_character(text[end])) ++end;
    if (role_of(text.substr(start, end - start)) == Role::kMayAssert) return true;
  }
  return std::ranges::any_of(in_lower_case_,
                             [&](std::string_view word) { return contains(text, word); });
}

Excerpt excerpt_of(std::string_view text, const WatchedWords& words, KeepQuiet keep) {
  Excerpt excerpt;
  if (keep == KeepQuiet::kNo && !words.may_assert_in(text)) return excerpt;
  Cutter cutter(text);
  RawLexer lexer(text);
  RawToken previous;
  while (const RawToken token = lexer.next()) {
    const Role role = token.is_word() ? words.role_of(token.text) : Role::kNone;
    if (role == Role::kMayAssert) {
      excerpt.may_assert = true;
      if (is_return_type(previous)) excerpt.declared.emplace_back(token.text);
    }
    cutter.add(token, role);
    previous = token;
  }
  if (excerpt.may_assert || keep == KeepQuiet::kYes) excerpt.text = without(text, cutter.finish());
  return excerpt;
}

}  // namespace assertcat::cpp
