#include "python/values/builtins.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "python/bounds.h"
#include "python/syntax/words.h"
#include "python/values/formatting.h"
#include "python/values/operators.h"

namespace assertcat::python {
namespace {

using enum Type;
using Values = std::span<const Value>;

Value too_many_values() { return unknown(nullptr, "has more values than the limit of 1,000"); }

Value make_range(Values arguments) {
  constexpr int64_t kLargest = int64_t{1} << 48;
  const auto is_modest = [](const Value& v) {
    return v.is(kInt) && v.integer > -kLargest && v.integer < kLargest;
  };
  if (arguments.size() > 3 || !std::ranges::all_of(arguments, is_modest)) return unknown();
  const int64_t step = arguments.size() == 3 ? arguments[2].integer : 1;
  const int64_t stop = arguments[arguments.size() == 1 ? 0 : 1].integer;
  std::vector<Value> items;
  for (int64_t at = arguments.size() == 1 ? 0 : arguments[0].integer;
       step > 0 ? at < stop : at > stop; at += step) {
    if (items.size() == kMaxMessagesPerCall) return too_many_values();
    items.push_back(make_int(at));
  }
  return make_container(kList, std::move(items));
}

Value zip(Values sequences) {
  std::vector<Value> columns;
  for (const Value& sequence : sequences) columns.push_back(elements_of(sequence));
  if (std::optional<Value> missing = find_unknown(columns)) return *missing;
  std::vector<Value> rows;
  while (true) {
    std::vector<Value> row;
    for (const Value& column : columns) {
      if (rows.size() == column.items().size()) return make_container(kList, std::move(rows));
      row.push_back(column.items()[rows.size()]);
    }
    rows.push_back(make_container(kTuple, std::move(row)));
  }
}

Value product(Values sequences) {
  if (sequences.empty()) return make_container(kList, {make_container(kTuple, {})});
  const Value heads = product(sequences.first(sequences.size() - 1));
  const Value lasts = elements_of(sequences.back());
  if (std::optional<Value> missing = find_unknown({{heads, lasts}})) return *missing;
  if (heads.items().size() * lasts.items().size() > kMaxMessagesPerCall) return too_many_values();
  std::vector<Value> rows;
  for (const Value& head : heads.items()) {
    for (const Value& last : lasts.items())
      rows.push_back(apply_binary("+", head, make_container(kTuple, {last})));
  }
  return make_container(kList, std::move(rows));
}

Value enumerate(const Value& sequence, const Value& start) {
  const Value elements = elements_of(sequence);
  const Value stop = apply_binary("+", start, make_int(std::ssize(elements.items())));
  return zip({{make_range({{start, stop}}), elements}});
}

Value rearrange(std::string_view name, const Value& sequence) {
  const bool is_set = name.ends_with("set");
  Value elements =
      elements_of(sequence, is_set || name == "sorted" ? Order::kAny : Order::kMatters);
  if (elements.is(kUnknown)) return elements;
  std::vector<Value> items = *elements.contents;
  if (name == "reversed") std::ranges::reverse(items);
  if (name == "sorted") {
    const auto is_alike = [&](const Value& v) {
      return (v.is(kString) || v.is(kInt)) && v.type == items[0].type;
    };
    if (!std::ranges::all_of(items, is_alike)) return unknown();
    std::ranges::sort(items, {}, [](const Value& v) { return std::tie(v.integer, v.text); });
  }
  return make_container(is_set ? kSet : name == "tuple" ? kTuple : kList, std::move(items));
}

Value change_case(std::string text, std::string_view name) {
  if (!llvm::isASCII(text)) return unknown();
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_upper = name == "upper" || (name != "lower" && at == 0) ||
                          (name == "title" && !llvm::isAlpha(text[at - 1]));
    text[at] = is_upper ? llvm::toUpper(text[at]) : llvm::toLower(text[at]);
  }
  return make_string(std::move(text));
}

Value split(llvm::StringRef text, Values arguments) {
  llvm::SmallVector<llvm::StringRef> pieces;
  if (arguments.empty() && llvm::all_of(text, llvm::isPrint)) {
    llvm::SplitString(text, pieces);
  } else if (arguments.size() == 1 && !arguments[0].text.empty()) {
    text.split(pieces, arguments[0].text);
  } else {
    return unknown();
  }
  std::vector<Value> items;
  for (const llvm::StringRef piece : pieces) items.push_back(make_string(piece.str()));
  return make_container(kList, std::move(items));
}

// For the methods whose arguments are all strings.
Value call_text_method(llvm::StringRef text, std::string_view name, Values arguments) {
  if (name == "split") return split(text, arguments);
  if (arguments.empty()) {
    if (llvm::is_contained({"upper", "lower", "title", "capitalize"}, name)) {
      return change_case(text.str(), name);
    }
    if (name == "strip" && llvm::all_of(text, llvm::isPrint)) return make_string(text.trim().str());
  } else if (arguments.size() == 1) {
    if (name == "startswith") return make_bool(text.starts_with(arguments[0].text));
    if (name == "endswith") return make_bool(text.ends_with(arguments[0].text));
  } else if (arguments.size() == 2 && name == "replace") {
    const Value pieces = split(text, arguments.first(1));
    if (pieces.is(kList)) return concatenate(pieces.items(), arguments[1].text);
  }
  return unknown();
}

Value call_dictionary_method(const Value& dictionary, std::string_view name, Values arguments) {
  if (name == "get" && !arguments.empty()) {
    return look_up(dictionary, arguments[0], arguments.size() > 1 ? arguments[1] : Value{kNone});
  }
  if (name != "items" && name != "keys" && name != "values") return unknown();
  std::vector<Value> items;
  for (const Value& pair : dictionary.items()) {
    items.push_back(name == "items" ? pair : pair.items()[name == "keys" ? 0 : 1]);
  }
  return make_container(kList, std::move(items));
}

}  // namespace

bool is_modelled_builtin(std::string_view name) {
  constexpr std::string_view kNames =
      "__import__ bool dict enumerate frozenset getattr int isinstance len list object range repr "
      "reversed set sorted staticmethod str super tuple type zip";
  return find_word(kNames, name) != std::string_view::npos;
}

bool is_modelled_method(std::string_view name) {
  constexpr std::string_view kNames =
      "capitalize endswith format get items join keys lower replace split startswith strip title "
      "upper values";
  return find_word(kNames, name) != std::string_view::npos;
}

Value call_builtin(std::string_view name, Values arguments, const Value& keywords) {
  if (std::optional<Value> missing = find_unknown(arguments)) return *missing;
  if (arguments.empty()) return name == "dict" ? keywords : unknown();
  if (name == "zip") return zip(arguments);
  if (name == "product" && keywords.items().empty()) return product(arguments);
  if (name == "enumerate") {
    return enumerate(arguments[0], arguments.size() > 1
                                       ? arguments[1]
                                       : look_up(keywords, make_string("start"), make_int(0)));
  }
  if (!keywords.items().empty()) return unknown();
  if (name == "isinstance" && arguments.size() == 2 && arguments[0].is_data() &&
      !arguments[0].is(kEnumMember)) {
    if (arguments[1].is_external("builtins.str")) return make_bool(arguments[0].is(kString));
    if (arguments[1].is_external("builtins.int")) return make_bool(arguments[0].is_integer());
  }
  if (name == "range") return make_range(arguments);
  if (arguments.size() != 1) return unknown();
  const Value& only = arguments[0];
  if (name == "str" || name == "repr") return format_field(only, name.substr(0, 1), "");
  if (name == "bool") return apply_unary("not", apply_unary("not", only));
  if (name == "len") {
    const Value elements = elements_of(only, Order::kAny);
    return elements.is(kUnknown) ? elements : make_int(std::ssize(elements.items()));
  }
  if (llvm::is_contained({"sorted", "reversed", "list", "tuple", "set", "frozenset"}, name)) {
    return rearrange(name, only);
  }
  return unknown();
}

Value call_method(const Value& receiver, std::string_view name, Values arguments,
                  const Value& keywords) {
  const std::string* text = as_string(receiver);
  if (text != nullptr && name == "format") return format_with_braces(*text, arguments, keywords);
  if (!keywords.items().empty()) return unknown();
  if (receiver.is(kDict)) return call_dictionary_method(receiver, name, arguments);
  if (std::optional<Value> missing = find_unknown(arguments)) return *missing;
  if (text == nullptr) return unknown();
  if (name == "join" && arguments.size() == 1) {
    const Value elements = elements_of(arguments[0]);
    return elements.is(kUnknown) ? elements : concatenate(elements.items(), *text);
  }
  if (!std::ranges::all_of(arguments, [](const Value& v) { return v.is(kString); }))
    return unknown();
  return call_text_method(*text, name, arguments);
}

}  // namespace assertcat::python
