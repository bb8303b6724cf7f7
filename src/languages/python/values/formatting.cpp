#include "languages/python/values/formatting.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/python/bounds.h"
#include "languages/python/values/operators.h"

namespace assertcat::python {
namespace {

using enum Collection;
using llvm::StringRef;

Value unsupported() { return Unknown{Cause::kNotEvaluated}; }

Value repr_of(const Value& value) {
  if (value.is<None>()) return make_string("None");
  if (value.is<bool>()) return make_string(*value.as<bool>() ? "True" : "False");
  if (value.is<int64_t>()) return std::to_string(*value.integer());
  if (value.is<double>()) {
    const std::string text = fmt::format("{}", *value.as<double>());
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
  if (value.is<std::string>()) {
    const StringRef text = *value.text();
    if (!llvm::all_of(text, llvm::isPrint) || text.contains('\\')) return unsupported();
    if (!text.contains('\'')) return make_string("'" + text.str() + "'");
    return text.contains('"') ? unsupported() : make_string('"' + text.str() + '"');
  }
  if (!value.is(kTuple) && !value.is(kList)) return unknown_from({&value, 1});
  std::vector<Value> items;
  for (const Value& item : value.items()) items.push_back(repr_of(item));
  const char* close = value.is(kList) ? "]" : items.size() == 1 ? ",)" : ")";
  return concatenate(
      {{make_string(value.is(kList) ? "[" : "("), concatenate(items, ", "), make_string(close)}});
}

Value str_of(const Value& value) {
  if (const auto* member = value.as<EnumMember>()) {
    return member->formats_as_value ? *member->value : Unknown{Cause::kEnumFormat};
  }
  return value.is<std::string>() ? value : repr_of(value);
}

// True for the part of Python's format specs that fmt reads alike:
// [[fill]align][sign][width][.precision][type].
bool is_shared_spec(StringRef spec, StringRef types, bool is_number) {
  const auto is_align = [&](size_t at) {
    return at < spec.size() && StringRef("<>^").contains(spec[at]);
  };
  const size_t align = is_align(1) ? 2 : is_align(0) ? 1 : 0;
  if (spec.find_first_of("{}") != StringRef::npos || !llvm::isASCII(spec)) return false;
  spec = spec.drop_front(align);
  if (is_number) spec.consume_front("+");
  if (spec.starts_with("0") && (align > 0 || !is_number)) return false;
  const auto take_number = [&] {
    const size_t digits = spec.take_while(llvm::isDigit).size();
    spec = spec.drop_front(digits);
    return digits;
  };
  if (take_number() > 3) return false;
  if (!types.contains('d') && spec.consume_front(".")) {
    if (const size_t digits = take_number(); digits == 0 || digits > 2) return false;
  }
  return spec.empty() ? !types.contains('f') : spec.size() == 1 && types.contains(spec[0]);
}

Value apply_spec(const Value& value, std::string_view spec) {
  if (spec.empty() || value.is<Unknown>()) return str_of(value);
  const std::string pattern = fmt::format("{{:{}}}", spec);
  if (value.is<std::string>() && llvm::isASCII(*value.text()) && is_shared_spec(spec, "s", false)) {
    return make_string(fmt::format(fmt::runtime(pattern), *value.text()));
  }
  if (value.is<int64_t>() && is_shared_spec(spec, "dxXob", true)) {
    return make_string(fmt::format(fmt::runtime(pattern), *value.integer()));
  }
  if (!value.is<double>() && !value.is<int64_t>()) return unsupported();
  const double real =
      value.is<double>() ? *value.as<double>() : static_cast<double>(*value.integer());
  if (!std::isfinite(real) || !is_shared_spec(spec, "fe", true)) return unsupported();
  return make_string(fmt::format(fmt::runtime(pattern), real));
}

// `flags` stands between the "%" or its key and the `type` letter.
Value format_percent_field(const Value& value, StringRef flags, char type) {
  const bool is_left = flags.consume_front("-");
  if (type == 's' || type == 'r' || type == 'a') {
    const std::string spec = flags.empty() ? "" : (is_left ? "<" : ">") + flags.str();
    return format_field(value, std::string(1, type), spec);
  }
  if (!StringRef("diuxXofe").contains(type)) return unsupported();
  if (type == 'i' || type == 'u') type = 'd';
  return apply_spec(value, (is_left ? "<" : "") + flags.str() + type);
}

}  // namespace

Value format_field(const Value& value, std::string_view conversion, std::string_view spec) {
  if (conversion.empty()) return apply_spec(value, spec);
  return apply_spec(conversion == "s" ? str_of(value) : repr_of(value), spec);
}

Value concatenate(Values strings, std::string_view separator) {
  if (!std::ranges::all_of(strings, &Value::text)) return unknown_from(strings);
  std::string text;
  for (const Value& part : strings) {
    if (&part != strings.data()) text += separator;
    text += *part.text();
    if (text.size() > kMaxFoldedBytes) break;
  }
  return make_string(std::move(text));
}

Value format_with_percent(std::string_view pattern, const Value& arguments) {
  if (!arguments.is_data()) return unknown_from({&arguments, 1});
  Values unused = arguments.is(kTuple) ? arguments.items() : std::span(&arguments, 1);
  std::vector<Value> parts;
  for (StringRef rest = pattern; !rest.empty();) {
    const size_t percent = rest.find('%');
    parts.push_back(make_string(rest.substr(0, percent).str()));
    if (percent == StringRef::npos) break;
    rest = rest.drop_front(percent + 1);
    if (rest.consume_front("%")) {
      parts.push_back(make_string("%"));
      continue;
    }
    Value value;
    if (rest.consume_front("(")) {
      value = subscript(arguments, make_string(rest.split(')').first.str()));
      rest = rest.split(')').second;
      unused = {};
    } else if (!unused.empty()) {
      value = unused.front();
      unused = unused.subspan(1);
    } else {
      return unsupported();
    }
    const StringRef flags = rest.take_until(llvm::isAlpha);
    if (flags.size() == rest.size()) return unsupported();
    parts.push_back(format_percent_field(value, flags, rest[flags.size()]));
    rest = rest.drop_front(flags.size() + 1);
  }
  return unused.empty() ? concatenate(parts) : unsupported();
}

Value format_with_braces(std::string_view pattern, Values positional, const Value& keywords) {
  std::vector<Value> parts;
  size_t next = 0;
  for (StringRef rest = pattern; !rest.empty();) {
    const size_t brace = rest.find_first_of("{}");
    parts.push_back(make_string(rest.substr(0, brace).str()));
    rest = rest.substr(brace);
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      parts.push_back(make_string({rest.front()}));
      rest = rest.drop_front(2);
    } else if (!rest.empty()) {
      if (!rest.consume_front("{") || !rest.contains('}')) return unsupported();
      const auto [field, after] = rest.split('}');
      const auto [head, spec] = field.split(':');
      const auto [name, conversion] = head.split('!');
      size_t index = name.empty() ? next++ : 0;
      const bool is_keyword = !name.empty() && name.getAsInteger(10, index);
      if (field.contains('{') || (!is_keyword && index >= positional.size())) return unsupported();
      parts.push_back(format_field(
          is_keyword ? subscript(keywords, make_string(name.str())) : positional[index], conversion,
          spec));
      rest = after;
    }
  }
  return concatenate(parts);
}

}  // namespace assertcat::python
