#include "project/compose/variables.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "project/compose/compose.h"

namespace assertcat::compose {
namespace {

using llvm::StringRef;

StringRef take_name(StringRef& text) {
  if (!text.empty() && llvm::isDigit(text.front())) return "";
  const StringRef name = text.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  text = text.drop_front(name.size());
  return name;
}

// What stands between the braces that `text` starts with.
std::optional<StringRef> take_braced(StringRef& text) {
  int open = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') ++open;
    if (text[at] != '}' || --open > 0) continue;
    const StringRef inside = text.slice(1, at);
    text = text.drop_front(at + 1);
    return inside;
  }
  // A default may open more braces than it closes.
  const size_t last = text.rfind('}');
  if (last == StringRef::npos) return std::nullopt;
  const StringRef inside = text.slice(1, last);
  text = text.drop_front(last + 1);
  return inside;
}

class Expansion {
 public:
  Expansion(const Interpolator& context, const Location& location)
      : context_(context), result_{.location = location} {}

  Value of(StringRef text) && {
    expand(text, 0);
    return std::move(result_);
  }

 private:
  void expand(StringRef text, size_t depth) {
    if (depth > kMaxNesting) {
      throw Fault{result_.location, Fault::Type::kNotRead,
                  fmt::format("its variables nest deeper than the limit of {}", kMaxNesting)};
    }
    for (size_t at = text.find('$'); at != StringRef::npos; at = text.find('$')) {
      append(text.take_front(at));
      text = text.drop_front(at + 1);
      if (text.starts_with("{")) {
        expand_braces(take_braced(text).value_or(""), depth);
      } else if (const StringRef name = take_name(text); !name.empty()) {
        substitute(name, context_.lookup(name), false);
      } else {
        text.consume_front("$");
        append("$");
      }
    }
    append(text);
  }

  void expand_braces(StringRef inside, size_t depth) {
    const StringRef name = take_name(inside);
    const Value* value = context_.lookup(name);
    if (!name.empty() && inside.empty()) return substitute(name, value, false);
    if (inside.consume_front(":") && value != nullptr && value->text.empty()) value = nullptr;
    if (name.empty() || inside.find_first_of("-+?") != 0) {
      throw Fault{result_.location, Fault::Type::kInvalid,
                  "a `${` starts no variable that Compose can read; a plain dollar sign is `$$`"};
    }
    if (inside.front() == '+') {
      if (value != nullptr) expand(inside.drop_front(), depth + 1);
    } else if (inside.front() == '-' && value == nullptr) {
      expand(inside.drop_front(), depth + 1);
    } else {
      substitute(name, value, true);
    }
  }

  void substitute(StringRef name, const Value* value, bool is_required) {
    if (value != nullptr) {
      append(value->text);
    } else {
      context_.budget.spend(sizeof(UnsetVariable), result_.location);
      context_.unset.push_back({name.str(), result_.location, is_required});
    }
    result_.lacks_variable |= value == nullptr || value->lacks_variable;
  }

  void append(StringRef text) {
    context_.budget.spend(text.size(), result_.location);
    result_.text += text;
  }

  const Interpolator& context_;
  Value result_;
};

// Takes a quoted value from the start of `text`. One in double quotes is left to be interpolated.
std::string take_quoted(StringRef& text, const Location& location) {
  constexpr StringRef kLetters = "abfnrtv\\";
  constexpr StringRef kMeanings = "\a\b\f\n\r\t\v\\";
  const char quote = text.front();
  std::string value;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == quote) {
      text = text.drop_front(at + 1);
      return value;
    }
    if (text[at] != '\\' || at + 1 == text.size()) {
      value += text[at];
    } else if (const char next = text[++at]; next == quote) {
      value += quote;
    } else if (quote == '"' && kLetters.contains(next)) {
      value += kMeanings[kLetters.find(next)];
    } else {
      value += {quote == '"' && next == '$' ? '$' : '\\', next};
    }
  }
  throw Fault{location, Fault::Type::kInvalid, "a quote is never closed"};
}

StringRef take_until(StringRef& text, StringRef ends) {
  const StringRef taken = text.take_front(text.find_first_of(ends));
  text = text.drop_front(taken.size());
  return taken;
}

// Text that is pasted from a web page brings no-break spaces, which Compose takes for blanks.
constexpr StringRef kNoBreakSpace = "\xC2\xA0";
constexpr StringRef kBlanks = " \t\v\f\r";

StringRef trim_start(StringRef text) {
  for (text = text.ltrim(kBlanks); text.consume_front(kNoBreakSpace);) text = text.ltrim(kBlanks);
  return text;
}

StringRef trim(StringRef text) {
  for (text = text.rtrim(); text.consume_back(kNoBreakSpace);) text = text.rtrim();
  return trim_start(text);
}

void check_name(StringRef name, const Location& location) {
  const auto is_allowed = [](char c) {
    return llvm::isAlnum(c) || !llvm::isASCII(c) || StringRef("_.-[]\t\v\f").contains(c);
  };
  if (!llvm::all_of(name, is_allowed)) {
    throw Fault{location, Fault::Type::kInvalid, "this line is not NAME=VALUE, so Compose stops"};
  }
}

}  // namespace

void Budget::spend(size_t bytes, const Location& location) {
  spent_ += bytes;
  if (spent_ > kMaxWorkBytes) {
    throw Fault{location, Fault::Type::kNotRead,
                "with its variables and other files filled in it passes the limit of 64 MiB"};
  }
}

Value Interpolator::interpolate(std::string_view text, const Location& location) const {
  return Expansion(*this, location).of(text);
}

void Interpolator::read_env_file(const EnvFile& file, std::string_view whole,
                                 Values& values) const {
  const auto find = [&](std::string_view name) {
    const auto earlier = values.find(name);
    const Value* outer = lookup(name);
    return outer != nullptr || earlier == values.end() ? outer : &earlier->second;
  };
  const Interpolator inner{find, budget, unset};
  Location location{.file = file.path.text, .line = 1, .column = 1};
  const char* counted = StringRef(whole).begin();
  for (StringRef text = trim_start(whole); !text.empty(); text = trim_start(text)) {
    if (text.consume_front("\n")) continue;
    location.line += static_cast<int>(std::count(counted, text.begin(), '\n'));
    counted = text.begin();
    if (text.starts_with("#")) {
      take_until(text, "\n");
      continue;
    }
    budget.spend(sizeof(Value), location);
    if (!text.consume_front("export ")) text.consume_front("export\t");
    const std::string name = trim(take_until(text, file.is_raw ? "=\n" : "=:\n")).str();
    // Compose lets a last line pass that has no end.
    if (!file.is_raw && !text.empty()) check_name(name, location);
    if (!text.consume_front("=") && !text.consume_front(":")) {
      if (const Value* value = lookup(name)) values[name] = *value;
    } else if (file.is_raw) {
      values[name] = {take_until(text, "\n").str(), location};
    } else if (text = trim_start(text); text.starts_with("'")) {
      values[name] = {take_quoted(text, location), location};
    } else if (text.starts_with("\"")) {
      values[name] = inner.interpolate(take_quoted(text, location), location);
    } else {
      values[name] = inner.interpolate(trim(take_until(text, "\n").split(" #").first), location);
    }
  }
}

}  // namespace assertcat::compose
