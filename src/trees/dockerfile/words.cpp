#include "trees/dockerfile/words.h"

#include <fnmatch.h>

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "trees/dockerfile/syntax.h"

namespace assertcat::dockerfile {
namespace {

constexpr size_t kMaxWordBytes = size_t{1} << 20;
constexpr size_t kMaxTrimmedBytes = 4096;
constexpr int kMaxNesting = 32;

bool is_in_name(char c) { return llvm::isAlnum(c) || c == '_'; }

// ${value#pattern} and its three relatives.
std::string trimmed(const std::string& value, const std::string& pattern, bool at_start,
                    bool longest) {
  if (!is_known(value + pattern) || value.size() > kMaxTrimmedBytes) return {kAnyText};
  for (size_t turn = 0; turn <= value.size(); ++turn) {
    const size_t cut = longest ? value.size() - turn : turn;
    const size_t kept = value.size() - cut;
    if (fnmatch(pattern.c_str(), value.substr(at_start ? 0 : kept, cut).c_str(), 0) == 0) {
      return value.substr(at_start ? cut : 0, kept);
    }
  }
  return value;
}

std::string replaced(llvm::StringRef value, llvm::StringRef old, llvm::StringRef with, int count) {
  if (!is_known(value) || old.empty() || old.find_first_of("*?[#%\\") != llvm::StringRef::npos ||
      value.size() * with.size() > kMaxWordBytes) {
    return {kAnyText};
  }
  llvm::SmallVector<llvm::StringRef> parts;
  value.split(parts, old, count);
  return llvm::join(parts, with);
}

}  // namespace

class Expander::Lexer {
 public:
  enum class Split { kYes, kNo };

  Lexer(const Expander& owner, std::string_view text, Split split, int depth = 0)
      : owner_(owner), rest_(text), split_(split), depth_(depth) {}

  std::vector<Field> read_fields() && {
    while (!rest_.empty()) {
      if (rest_.consume_front("'")) {
        add_quoted(take_until('\''));
      } else if (rest_.consume_front("\"")) {
        read_quoted("\"");
      } else if (const std::optional<std::string> value = take_expansion()) {
        for (const char c : *value) add_unquoted(c);
      } else if (const char c = take(); c != owner_.escape_) {
        add_unquoted(c);
      } else if (!rest_.empty() && !rest_.consume_front("\n")) {
        add_quoted(std::string(1, take()));
      }
    }
    end_field();
    return std::move(fields_);
  }

  std::string read_word() && {
    const std::vector<Field> fields = std::move(*this).read_fields();
    return fields.empty() ? "" : fields.front().text;
  }

  std::string read_body() && {
    read_quoted("");
    return std::move(field_.text);
  }

 private:
  char take() {
    const char c = rest_.front();
    rest_ = rest_.drop_front();
    return c;
  }

  llvm::StringRef take_until(char end) {
    const auto [taken, after] = rest_.split(end);
    rest_ = after;
    return taken;
  }

  // After an opening bracket, up to the one that closes it.
  llvm::StringRef take_bracketed(char open, char close) {
    size_t end = 0;
    for (int level = 1; end < rest_.size(); ++end) {
      if (rest_[end] == open) ++level;
      if (rest_[end] == close && --level == 0) break;
    }
    const llvm::StringRef inside = rest_.take_front(end);
    rest_ = rest_.substr(end + 1);
    return inside;
  }

  void read_quoted(llvm::StringRef quote) {
    is_started_ = true;
    while (!rest_.empty() && (quote.empty() || !rest_.consume_front(quote))) {
      if (const std::optional<std::string> value = take_expansion()) {
        add_quoted(*value);
        continue;
      }
      char c = take();
      if (c == owner_.escape_ && !rest_.empty()) {
        if (owner_.substitute_ && rest_.consume_front("\n")) continue;
        const char next = rest_.front();
        // In a here-document, BuildKit drops every backslash.
        if (next == c || next == '$' || quote.contains(next) ||
            (owner_.substitute_ ? next == '`' : quote.empty())) {
          c = take();
        }
      }
      add_quoted({&c, 1});
    }
  }

  std::optional<std::string> take_expansion() {
    if (owner_.substitute_) {
      if (rest_.consume_front("`")) return owner_.substitute_(take_until('`'));
      if (rest_.consume_front("$(")) {
        const llvm::StringRef script = take_bracketed('(', ')');
        return script.starts_with("(") ? std::string{kAnyText} : owner_.substitute_(script);
      }
    }
    if (rest_.consume_front("${")) return braced(take_bracketed('{', '}'));
    if (rest_.size() < 2 || rest_.front() != '$') return std::nullopt;
    llvm::StringRef name = rest_.drop_front().take_while(is_in_name);
    const bool is_parameter = llvm::StringRef("0123456789@*#?$!-").contains(rest_[1]);
    if (is_parameter) name = rest_.substr(1, 1);
    if (name.empty()) return std::nullopt;
    rest_ = rest_.drop_front(name.size() + 1);
    // A Dockerfile has no parameters.
    return owner_.substitute_ || !is_parameter ? braced(name) : "";
  }

  [[nodiscard]] std::string braced(llvm::StringRef inside) const {
    const llvm::StringRef name = inside.take_while(is_in_name);
    llvm::StringRef form = inside.drop_front(name.size());
    if (name.empty() || depth_ > kMaxNesting) return {kAnyText};
    const auto found = owner_.variables_.values.find(std::string_view(name));
    const bool is_defined = found != owner_.variables_.values.end();
    std::string value = is_defined ? found->second : owner_.variables_.others;
    const auto operand = [&](llvm::StringRef text) {
      return Lexer(owner_, text, Split::kNo, depth_ + 1).read_word();
    };
    const bool counts_empty = form.consume_front(":");
    if (form.empty() || form.starts_with("?")) return value;
    const char sign = form.front();
    form = form.drop_front();
    if (sign == '-' || sign == '=' || sign == '+') {
      if (value == std::string{kAnyText}) return value;
      const bool is_set =
          is_defined && value != std::string{kUnsetArgument} && !(counts_empty && value.empty());
      if (sign == '+') return is_set ? operand(form) : "";
      return is_set ? value : operand(form);
    }
    const bool is_doubled = form.consume_front({&sign, 1});
    if (sign == '#' || sign == '%') return trimmed(value, operand(form), sign == '#', is_doubled);
    if (sign != '/') return {kAnyText};
    return replaced(value, operand(form.split('/').first), operand(form.split('/').second),
                    is_doubled ? -1 : 1);
  }

  void add_quoted(llvm::StringRef text) {
    is_started_ = true;
    count(text.size());
    field_.text += text;
    for (const char c : text) {
      if (llvm::StringRef("*?[\\").contains(c)) field_.pattern += '\\';
      field_.pattern += c;
    }
  }

  void add_unquoted(char c) {
    count(1);
    if (split_ == Split::kYes && llvm::isSpace(c)) {
      end_field();
      return;
    }
    is_started_ = true;
    has_wildcard_ = has_wildcard_ || c == '*' || c == '?' ||
                    (c == ']' && field_.text.find('[') != std::string::npos);
    field_.text += c;
    field_.pattern += c;
  }

  void count(size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > kMaxWordBytes) throw Fault("a word grows past the limit of 1 MiB");
  }

  void end_field() {
    if (!has_wildcard_) field_.pattern.clear();
    if (is_started_) fields_.push_back(std::move(field_));
    field_ = {};
    is_started_ = has_wildcard_ = false;
  }

  const Expander& owner_;
  llvm::StringRef rest_;
  Split split_;
  int depth_;
  size_t bytes_ = 0;
  std::vector<Field> fields_;
  Field field_;
  bool is_started_ = false;
  bool has_wildcard_ = false;
};

size_t find_unknown(std::string_view word) { return word.find_first_of("\x01\x02\x03\x04"); }

std::string Expander::word(std::string_view text) const {
  return Lexer(*this, text, Lexer::Split::kNo).read_word();
}

std::vector<Field> Expander::fields(std::string_view text) const {
  return Lexer(*this, text, Lexer::Split::kYes).read_fields();
}

std::string Expander::body(std::string_view text) const {
  return Lexer(*this, text, Lexer::Split::kNo).read_body();
}

}  // namespace assertcat::dockerfile
